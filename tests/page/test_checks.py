import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

SEARCH = '''def find(items, target):
    """Return the index of target in the sorted items, or -1.

    >>> [find([1, 3, 5, 7], n) for n in range(9)]
    [-1, 0, -1, 1, -1, 2, -1, 3, -1]
    >>> find([], 1)
    -1
    """
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == target:
            return middle
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle - 1
    return -1
'''
# Each gives true if it gets through.
ESCAPES = {
    "a request": "(() => { const r = new XMLHttpRequest(); r.open('GET', URL_, false); r.send(); return true })()",
    "a script": "(importScripts(URL_), true)",
    "the draft": "Boolean(indexedDB.open('lacuna'))",
    "storage": "Boolean(localStorage)",
    "the cache": "Boolean(caches)",
    "the page": "Boolean(parent.document)",
    "the origin": "origin !== 'null'",
}
LATE_ESCAPES = "fetch(URL_).catch(() => {}); import(URL_).catch(() => {}); new WebSocket(URL_.replace('http', 'ws'))"


def fix(editor):
    with editor.page.expect_request("**/page/checked/fix"):
        editor.click("Fix bugs")
    expect(editor.button("Stop")).to_be_hidden()
    return editor.message.text_content()


def add_checks(editor, checks):
    editor.find("checks-opener").click()
    editor.field("More checks").fill(checks)


def test_a_binary_search_goes_from_paste_to_a_checked_fix(real_editor):
    editor = real_editor
    editor.paste(SEARCH.replace("low <= high", "low < high"))
    expect(editor.find("checks-opener")).to_have_text("Checks: 2")
    assert "Passes 2 of 2 checks; 1 failed before." in fix(editor)
    expect(editor.find("score")).to_have_text("passes the checks")
    editor.click("Accept all")
    assert editor.copy_all() == SEARCH
    editor.press("ControlOrMeta+End")
    assert "already, so nothing was changed" in fix(editor)


def test_loose_examples_run_once_they_are_confirmed(real_editor):
    editor, code = real_editor, "// twice(3) ➞ 6\nfunction twice(x) {\n  return x * 2;\n}\n"
    editor.paste(code.replace("x * 2", "x + 2"))
    expect(editor.find("checks-opener")).to_have_text("Checks: none, 1 example to confirm")
    add_checks(editor, "twice(5) === 10")
    editor.click("+ twice(3) == 6")
    assert "Passes 2 of 2 checks; 2 failed before." in fix(editor)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import numpy\n\ndef f(x):\n    return numpy.sum(x)\n", "Not checked: the package numpy is not available"),
        ("def f(x):\n    while True:\n        pass\n", "does not finish"),
        ("function f(x) {\n  console.log(x);\n  return /^(a+)+$/.test('a'.repeat(99) + '!');\n}\n", "do not finish"),
    ],
)
def test_code_that_cannot_finish_ends_with_a_plain_message(editor, code, message):
    editor.paste(
        code + ("x = [[gap:1]]\n" if "def" in code else "let x = [[gap:1]];\n").replace("[[gap:1]]", "'[[gap:1]]'")
    )
    add_checks(editor, "f(1) == 2")
    editor.field("When checks run").select_option("all")
    editor.click("Fill")
    expect(editor.message).to_contain_text(message)


@pytest.fixture
def listener():
    """A server of the test's own, which notes whatever reaches it."""
    reached = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            reached.append(self.path)
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", reached
        server.shutdown()


@pytest.mark.parametrize("language", ["javascript", "python"])
def test_checked_code_reaches_neither_the_network_nor_the_draft_nor_the_page(editor, listener, language):
    address, reached = listener
    attempts = [f"const URL_ = '{address}'; {attempt}" for attempt in (f"{LATE_ESCAPES}; false", *ESCAPES.values())]
    blocked = [json.dumps(f"try {{ {attempt} }} catch {{ false }}") for attempt in attempts]
    if language == "python":
        editor.paste("import js\n\ndef gets_through(attempt):\n    return js.eval(attempt)\n")
    else:
        editor.paste("function gets_through(attempt) {\n  return (0, eval)(attempt);\n}\n")
    no = "False" if language == "python" else "false"
    add_checks(
        editor, "\n".join([*(f"gets_through({each}) == {no}" for each in blocked), "gets_through('1 + 1') == 2"])
    )
    assert f"Passes {len(blocked) + 1} of {len(blocked) + 1} checks already" in fix(editor)
    # The same request does arrive from outside the sandbox.
    editor.page.evaluate("address => fetch(address + 'page')", address)
    assert reached == ["/page"]
    editor.complaints[:] = [line for line in editor.complaints if address.partition("//")[2] not in line]
