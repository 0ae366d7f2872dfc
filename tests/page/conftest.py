from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.helpers import HANG_SECONDS, Scripted, serving
from tests.page.browser import Editor, launch

FOODS = [" soup", " rice", " fish", " bread", " cake", " cheese", " beans"]


@pytest.fixture(scope="session")
def scripted(tiny):
    """Writes foods, and is unsure enough to need several steps and to have runners-up."""

    def script(texts, row):
        return {FOODS[(row + rank) % len(FOODS)]: p for rank, p in enumerate([0.6, 0.2, 0.1])}

    return Scripted(tiny.vocabulary, script)


@pytest.fixture(scope="session")
def scripted_url(scripted):
    with serving(lambda report: scripted) as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


def new_context(browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(1000 * HANG_SECONDS)
    return context


@pytest.fixture
def context(browser):
    with new_context(browser) as context:
        yield context


@pytest.fixture
def open_editor(context):
    """Fails the test if the page logs an error or asks another host for anything."""
    editors = []

    def open_at(url, page=None):
        editors.append(Editor(page or context.new_page(), url))
        return editors[-1]

    yield open_at
    assert [complaint for editor in editors for complaint in editor.complaints] == []


@pytest.fixture(scope="session")
def shared_editor(browser, scripted_url):
    with new_context(browser) as context:
        editor = Editor(context.new_page(), scripted_url)
        editor.forget()
        yield editor


@pytest.fixture
def editor(request, scripted_url):
    """A new tab costs three times what a reload does, so only a test that asks for the `context` too gets one."""
    if "context" in request.fixturenames:
        yield request.getfixturevalue("open_editor")(scripted_url)
        return
    editor = request.getfixturevalue("shared_editor")
    editor.start()
    yield editor
    assert editor.forget() == []


@pytest.fixture
def real_editor(open_editor, url):
    return open_editor(url)


@pytest.fixture
def editor_for(open_editor):
    """An editor with a server of its own. The page closes first, or a late poll would log a lost connection."""
    with ExitStack() as stack:

        def open_with(first, **others):
            loaders = {name: lambda report, model=model: model for name, model in others.items()}
            editor = open_editor(stack.enter_context(serving(lambda report: first, **loaders)))
            stack.callback(editor.page.close)
            return editor

        yield open_with
