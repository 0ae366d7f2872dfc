import threading
import webbrowser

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
