import httpx

from lacuna.server import page
from tests.helpers import serving


def test_a_bundle_that_an_installer_linked_is_served(tiny, tmp_path, monkeypatch):
    script = page._BUNDLE / "editor.js"
    for file in page._BUNDLE.iterdir():
        (tmp_path / file.name).symlink_to(file)
    monkeypatch.setattr(page, "_BUNDLE", tmp_path)
    with serving(lambda report: tiny) as url:
        assert httpx.get(f"{url}/bundle/editor.js").content == script.read_bytes()
