"""doctest, unittest and pytest find the tests and judge them. This only listens."""

import ast
import contextlib
import doctest
import inspect
import os
import re
import sys
import unittest
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any

from .watch import Stopped, Watch

_LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
_JSON_WORDS = {"true": "True", "false": "False"}
_ALIAS = "lacuna_document"  # under which pytest finds the module that has been imported already
# Those left out are slow, or write files.
_PYTEST_FLAGS = [
    *("-qq", "--no-summary", "--capture=sys", "--tb=native", "--assert=plain", "--noconftest"),
    *(f"-pno:{name}" for name in ("cacheprovider", "faulthandler", "threadexception", "unraisableexception")),
]


def run_doctests(module: ModuleType, pasted: str | None, watch: Watch) -> None:
    """The module's own, or those of a pasted text."""
    parser = _Parser(watch)
    if pasted is None:
        tests = doctest.DocTestFinder(parser=parser).find(module)
    else:
        tests = [parser.get_doctest(pasted, vars(module), "the checks", None, None)]
    for test in (test for test in tests if test.examples):
        shared = set(watch.shared_lines)
        with watch.following():
            _Doctests(watch).run(test, out=lambda _: None)
        watch.shared_lines = shared


def run_tests(module: ModuleType, watch: Watch, *, has_conftest: bool) -> None:
    """pytest runs unittest's tests too, but takes far longer to start."""
    own = {name: each for name, each in vars(module).items() if _module_of(each) == module.__name__}
    cases = {name for name, each in own.items() if isinstance(each, type) and issubclass(each, unittest.TestCase)}
    others = [name for name in own.keys() - cases if name.startswith("Test" if inspect.isclass(own[name]) else "test")]
    # Only pytest heeds `__test__`, so a file that sets it is meant for pytest.
    if others or (cases and "pytest" in vars(module)) or any(hasattr(own[name], "__test__") for name in cases):
        _run_pytest(module, _Pytests(watch, has_conftest=has_conftest))
    elif cases:
        watch.begin("unittest", is_setup=True)
        with watch.following():
            unittest.TestLoader().loadTestsFromModule(module).run(_Unittests(watch))


class _Parser(doctest.DocTestParser):
    def __init__(self, watch: Watch) -> None:
        self._watch = watch

    def get_examples(self, string: str, name: str = "") -> list[doctest.Example]:
        try:
            return super().get_examples(string, name)
        except ValueError as error:
            self._watch.begin(name)
            self._watch.end("not run", f"doctest cannot read it: {error}")
            return []


class _Doctests(doctest.DocTestRunner):
    def __init__(self, watch: Watch) -> None:
        super().__init__(verbose=False)
        self._watch = watch

    def report_start(self, out: Any, test: doctest.DocTest, example: doctest.Example) -> None:
        line = None if test.lineno is None else test.lineno + example.lineno + 1
        self._watch.begin(example.source.partition("\n")[0], line)

    def report_success(self, out: Any, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        if not example.want and not example.source.startswith("assert"):
            self._watch.share()
        self._watch.end("passed")

    def report_failure(self, out: Any, test: doctest.DocTest, example: doctest.Example, got: str) -> None:
        output = doctest.OutputChecker().output_difference(example, got, self.optionflags)
        if example.exc_msg and got.startswith("Traceback"):
            # The first line after the indented frames names the error.
            raised = next((line for line in got.split("\n")[1:] if line[:1].strip()), "")
            wanted = example.exc_msg.partition("\n")[0]
            if re.match(r"(ModuleNotFound|Import|FileNotFound)Error", raised):
                return self._watch.end("not run", f"a doctest {raised} here")
            state = "misspelt" if raised.partition(":")[0] == wanted.partition(":")[0] else "failed"
            return self._watch.end(state, f"raises {raised}, not {wanted}", output)
        said = f"gives {' '.join(got.split()) or 'nothing'}, not {' '.join(example.want.split()) or 'nothing'}"
        if _is_misspelt(example, got):
            return self._watch.end("misspelt", f"{said}; doctest takes no other spelling", output)
        return self._watch.end("failed", said, output)

    def report_unexpected_exception(self, out: Any, test: Any, example: doctest.Example, exc_info: Any) -> None:
        error = exc_info[1]
        if isinstance(error, SyntaxError) and str(error.filename).startswith("<doctest"):
            self._watch.end("misspelt", "is not Python, so doctest fails it", self._watch.traceback_of(error))
        else:
            self._watch.fail(error)


def _is_misspelt(example: doctest.Example, got: str) -> bool:
    """Such as "a" for 'a', a true comparison with no True under it, or a sentence straight after the value."""
    if not example.want:
        claim = ast.parse(example.source).body[0]
        return got == "True\n" and isinstance(claim, ast.Expr) and isinstance(claim.value, ast.Compare)
    for text in (example.want.strip(), example.want.partition("\n")[0].strip()):
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            if repr(ast.literal_eval(_JSON_WORDS.get(text, text))) == (got.strip() or "None"):
                return True
    return doctest.OutputChecker().check_output(example.want, got, _LENIENT)


class _Unittests(unittest.TestResult):
    def __init__(self, watch: Watch) -> None:
        super().__init__()
        self._watch, self._is_in_test = watch, False
        self._state, self._error = "passed", None

    def startTest(self, test: unittest.TestCase) -> None:
        name = test.id().rpartition(".")[2]
        self._watch.begin(f"{type(test).__name__}.{name}", _line_of(getattr(test, name, None), self._watch))
        self._is_in_test, self._state, self._error = True, "passed", None

    def stopTest(self, test: unittest.TestCase) -> None:
        self._is_in_test = False
        if self._error:
            self._watch.fail(self._error)
        else:
            self._watch.end(self._state, "passes, but is expected to fail" * (self._state == "failed"))

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        if self._is_in_test:
            self._error = self._error or err[1]
        else:
            self._watch.begin(str(test), is_setup=True)  # a class's or the module's
            self._watch.fail(err[1])

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self._state = "skipped"

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self._state = "skipped"

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self._state = "failed"


class _Pytests:
    """A plug-in."""

    def __init__(self, watch: Watch, *, has_conftest: bool) -> None:
        self.watch, self._has_conftest = watch, has_conftest
        self._reports: list[Any] = []
        self._errors: list[BaseException] = []

    def pytest_runtest_protocol(self, item: Any) -> Generator[None, object, object]:
        test = getattr(item, "obj", None)
        self.watch.begin(item.nodeid.partition("::")[2], _line_of(test, self.watch))
        self._reports, self._errors = [], []
        with self.watch.following():
            result = yield
        failed = next((report for report in self._reports if report.failed), None)
        error = self._errors[0] if self._errors else None
        if not failed:
            self.watch.end("skipped" if any(report.skipped for report in self._reports) else "passed")
        elif type(error).__name__ == "FixtureLookupError":
            self.watch.end("not run", f"{item.name} needs the fixture {getattr(error, 'argname', '')}, from elsewhere")
        elif inspect.iscoroutinefunction(test) and not isinstance(item.instance, unittest.TestCase):
            self.watch.end("not run", f"{item.name} is asynchronous, for which pytest needs a plug-in")
        elif self._has_conftest:
            self.watch.end("not run", f"{item.name} fails without the project's conftest.py, which only --test reads")
        elif error:
            self.watch.fail(error)
        else:
            self.watch.end("failed", f"fails: {failed.longreprtext}")
        return result

    def pytest_runtest_makereport(self, call: Any) -> None:
        self._errors += [call.excinfo.value] if call.excinfo else []

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._reports.append(report)


def _run_pytest(module: ModuleType, plug_in: _Pytests) -> None:
    import pytest

    pytest.hookimpl(wrapper=True)(_Pytests.pytest_runtest_protocol)
    pytest.hookimpl(tryfirst=True)(_Pytests.pytest_runtest_makereport)
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PY_IGNORE_IMPORTMISMATCH="1", PYTEST_ADDOPTS="")
    os.environ.pop("PYTEST_PLUGINS", None)
    folder, sys.modules[_ALIAS] = Path(plug_in.watch.path).parent, module
    (settings := folder / "pytest.ini").write_text("[pytest]\n")
    (file := folder / f"{_ALIAS}.py").touch()
    status = pytest.main([*_PYTEST_FLAGS, f"-c{settings}", f"--basetemp={folder / 'tmp'}", str(file)], [plug_in])
    del sys.modules[_ALIAS]
    if plug_in.watch.ran_out:
        raise Stopped
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
        plug_in.watch.begin("pytest", is_setup=True)
        plug_in.watch.end("not run", "pytest could not collect or finish the tests")


def _module_of(value: object) -> str | None:
    return value.__module__ if inspect.isfunction(value) or inspect.isclass(value) else None


def _line_of(test: Any, watch: Watch) -> int | None:
    code = getattr(inspect.unwrap(test), "__code__", None)
    return code.co_firstlineno if code and code.co_filename == watch.path else None
