import httpx

from lacuna.server import page
from tests.helpers import serving


def test_a_bundle_that_an_installer_linked_is_served(tiny, tmp_path, monkeypatch):
    (tmp_path / "editor.js").symlink_to(script := page._BUNDLE / "editor.js")
    monkeypatch.setattr(page, "_BUNDLE", tmp_path)
    with serving(lambda report: tiny) as url:
        assert httpx.get(f"{url}/bundle/editor.js").content == script.read_bytes()
