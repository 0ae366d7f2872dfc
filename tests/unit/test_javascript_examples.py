"""JavaScript's checks in Node.js."""

import shutil

import pytest

from lacuna.languages.javascript import JAVASCRIPT
from lacuna.verify.local import LocalExamples
from tests.checked_programs import JAVASCRIPT_FRAMEWORKS
from tests.unit.test_examples import states, verdict_on

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="JavaScript checks run in Node.js")
SAME = "function f(x) { return x }\n"


@pytest.mark.parametrize(("code", "expected"), JAVASCRIPT_FRAMEWORKS.values(), ids=JAVASCRIPT_FRAMEWORKS)
def test_assertions_and_tests_end_as_under_their_own_runners(code, expected):
    assert states(verdict_on(code, language=JAVASCRIPT)) == expected


@pytest.mark.parametrize(
    ("code", "extra", "expected", "said"),
    [
        ("// >>> f(1)\n// [1]\n// f(2) => [3]\nconst f = (x) => [x];", "", "passed, failed", "gives [2], not [3]"),
        (f"export default {SAME}console.assert(f(1) === 2);", "f({a: 1}) == {a: 1}", "failed, passed", "not true"),
        ("const assert = require('assert');\nfunction testIt() { assert.equal(1, 1) }\ntestIt();", "", "passed", ""),
        (SAME + "for (const n of [1, 2]) try { console.assert(f(n) === 1) } catch {}", "", "failed", "not true"),
        (SAME + "setTimeout(() => assert(f(false)), 5)", "", "passed, failed", ""),
        (SAME + "const later = Promise.resolve().then(() => assert(f(false)))", "f(1) === 1", "passed, failed", ""),
        (
            SAME,
            "const { f } = require('./f');\ntest('f', () => expect(f(1)).toBe(2))",
            "failed",
            "Expected: 2 Received: 1",
        ),
        ("const f = async (x) => x;", "await f(1) === 1", "passed", ""),
        ("function f(x) { return y }", "f(1) === 1", "failed", "throws ReferenceError: y is not defined"),
        ("function f(x) { for (;;) x = () => x }", "f(1) === 2\nf(2)", "failed", "does not finish"),
        ("const f = () => new Promise(() => {});", "test('f', () => f())", "failed", "does not finish"),
        (
            SAME + "console.assert(f(1));\ndocument.title = f(1);\nconsole.assert(f(0));",
            "",
            "passed, not run, failed",
            "needs document",
        ),
        (SAME + "const box = document.body;\nconsole.assert(f(1));", "", "not run", "needs document"),
        ("import pad from 'left-pad';\nconst f = pad;", "f(1) === 1", "not run", "left-pad"),
        (SAME, "test('f', () => { jest.useFakeTimers() })", "not run", "jest.useFakeTimers"),
        (SAME + "const view = <b>{f(1)}</b>;", "f(1) === 1", "not run", "plain script"),
    ],
)
def test_each_check_ends_with_its_reason(code, extra, expected, said):
    verdict = verdict_on(code, extra, JAVASCRIPT, seconds=1 if "finish" in said else 600)
    assert states(verdict) == expected
    assert said in verdict.failure + verdict.omission


def test_each_version_has_a_clean_folder():
    code = "require('fs').writeFileSync('t.db', '', { flag: 'wx' });\nassert(true);"
    assert [verdict.passes for verdict in LocalExamples("", JAVASCRIPT).screen([code] * 2)] == [True, True]
