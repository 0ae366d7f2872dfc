import threading
import webbrowser
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from lacuna.cli.serve import open_page
from lacuna.cli.terminal import Terminal


@pytest.mark.parametrize("has_tab", [True, False])
def test_a_start_opens_a_tab_only_if_none_has_asked_for_the_server(monkeypatch, has_tab):
    opened, page_is_open = [], threading.Event()
    monkeypatch.setattr(webbrowser, "open", opened.append)
    if has_tab:
        page_is_open.set()
    open_page("the page", page_is_open, Terminal())
    assert opened == ["the page"] * (not has_tab)


def test_the_browser_gets_the_token_by_a_private_file(monkeypatch):
    opened, url = [], "http://127.0.0.1:1/?token=secret"
    monkeypatch.setattr(webbrowser, "open", opened.append)
    open_page(url, threading.Event(), Terminal())
    page = Path(url2pathname(urlsplit(*opened).path))
    assert ("secret" in opened[0], url in page.read_text(), page.parent.stat().st_mode & 0o077) == (False, True, 0)
