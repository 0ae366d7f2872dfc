import hashlib
from types import SimpleNamespace

import pytest

from lacuna.errors import UnavailableError
from lacuna.server import pyodide


def test_pyodide_comes_from_the_users_registry_by_the_models_own_client(monkeypatch, tmp_path):
    def get(url, **options):
        asked.append(url)
        return SimpleNamespace(content=b"archive", raise_for_status=lambda: None)

    asked = []
    (settings := tmp_path / "npmrc").write_text('fund=false\nregistry = "https://${MIRROR}/npm/"\n')
    monkeypatch.setattr(pyodide.os, "environ", {"NPM_CONFIG_USERCONFIG": str(settings), "MIRROR": "mirror.invalid"})
    monkeypatch.setattr(pyodide, "get_session", lambda: SimpleNamespace(get=get))
    monkeypatch.setattr(pyodide, "user_cache_path", lambda name: tmp_path / name)
    with pytest.raises(UnavailableError, match="not the one that Lacuna expects"):
        pyodide._archive()
    monkeypatch.setattr(pyodide, "_SHA256", hashlib.sha256(b"archive").hexdigest())
    assert pyodide._archive().read_bytes() == pyodide._archive().read_bytes() == b"archive"
    assert asked == [f"https://mirror.invalid/npm/pyodide/-/{pyodide._ARCHIVE}"] * 2
