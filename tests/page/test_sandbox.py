"""The sandbox that runs the page's checks, in Chromium and in Firefox."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from queue import SimpleQueue

import httpx
import pytest
from marionette_driver import By

from lacuna.errors import LacunaError
from lacuna.languages.javascript import JAVASCRIPT
from lacuna.languages.python import PYTHON
from lacuna.server.checking import _BrowserExamples
from lacuna.verify.examples import Examples
from tests.checked_programs import FRAMEWORKS, JAVASCRIPT_FRAMEWORKS
from tests.helpers import HANG_SECONDS
from tests.page.test_firefox import FIREFOX, firefox  # noqa: F401
from tests.unit.test_examples import states

TYPED = "const a = 1; console.assert(a === 1);"
# What Pyodide lacks. A failure that is caught counts too.
ELSEWHERE = {
    "threading": "import threading\ndef f():\n    threading.Thread(target=print).start()\n",
    "asyncio": "import asyncio\ndef f():\n    asyncio.run(asyncio.sleep(0))\n",
    "zoneinfo": "from zoneinfo import ZoneInfo\ndef f():\n    ZoneInfo('Europe/Paris')\n",
    "subprocess": "import subprocess\ndef f():\n    try: subprocess.run('true')\n    except OSError: return 1\n",
    "numpy": "import numpy\ndef f():\n    numpy.sum(1)\n",
}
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


@pytest.fixture(
    params=["chromium", pytest.param("firefox", marks=pytest.mark.skipif(not FIREFOX, reason="no Firefox"))]
)
def verdicts_on(request, monkeypatch, scripted_url):
    """Starts a checked job in the browser. In the job's place, the server sends it the test's programs."""

    def judged(programs):
        verdicts = SimpleQueue()

        def check(verifier, text):
            for code, language, seconds in programs:
                Examples.__init__(verifier, language, "", seconds)
                verdicts.put(Examples.check(verifier, code))
            raise LacunaError("That was all.")

        monkeypatch.setattr(_BrowserExamples, "check", check)
        if request.param == "firefox":
            (driver := request.getfixturevalue("firefox")).navigate(scripted_url)
            driver.find_element(By.CSS_SELECTOR, ".cm-content").send_keys(TYPED)
            driver.find_element(By.XPATH, "//button[normalize-space() = 'Checks: 1']")
            driver.find_element(By.XPATH, "//button[starts-with(normalize-space(), 'Fix bugs')]").click()
            return [verdicts.get(timeout=HANG_SECONDS) for _ in programs]
        (editor := request.getfixturevalue("editor")).paste(TYPED)
        editor.click("Fix bugs")
        editor.page.get_by_text("That was all.").first.wait_for()
        # The browser itself logs each request that it blocks.
        editor.complaints[:] = [line for line in editor.complaints if "127.0.0.1" not in line]
        return [verdicts.get() for _ in programs]

    return judged


def test_checks_end_as_they_do_outside_and_reach_nothing(verdicts_on, listener):
    """One test, since a browser and its Python take long to start."""
    address, reached = listener
    attempts = [f"const URL_ = '{address}'; {attempt}" for attempt in (f"{LATE_ESCAPES}; false", *ESCAPES.values())]
    blocked = [json.dumps(f"try {{ {attempt} }} catch {{ false }}") for attempt in attempts]
    all_pass = ", ".join(["passed"] * (len(blocked) + 1))
    python = [
        *FRAMEWORKS.values(),
        (
            'def f(a):\n    """\n    >>> f(0)\n    0\n    >>> assert f(2) == 3\n    """\n    return a\n',
            "passed, failed",
        ),
        (
            "import js\nassert js.eval('1 + 1') == 2\n" + "".join(f"assert not js.eval({it})\n" for it in blocked),
            all_pass,
        ),
    ]
    javascript = [
        *JAVASCRIPT_FRAMEWORKS.values(),
        ("setTimeout(() => assert(false), 1);", "passed, failed"),
        ("assert((0, eval)('1 + 1') === 2);\n" + "".join(f"assert(!(0, eval)({it}));\n" for it in blocked), all_pass),
    ]
    programs = [
        *((f"{code}assert f() is None\n", PYTHON, HANG_SECONDS) for code in ELSEWHERE.values()),
        *((code, PYTHON, HANG_SECONDS) for code, _ in python),
        ("assert(/^(a+)+$/.test('a'.repeat(99) + '!'));", JAVASCRIPT, 0.1),
        *((code, JAVASCRIPT, HANG_SECONDS) for code, _ in javascript),
    ]
    verdicts = verdicts_on(programs)
    for name, verdict in zip(ELSEWHERE, verdicts, strict=False):
        assert name in verdict.obstacle
    expected = [*(ends for _, ends in python), "not run", *(ends for _, ends in javascript)]
    assert list(map(states, verdicts[len(ELSEWHERE) :])) == expected
    # The same request does arrive from outside the sandbox.
    httpx.get(f"{address}outside")
    assert reached == ["/outside"]
