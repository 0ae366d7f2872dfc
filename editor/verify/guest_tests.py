"""Makes pytest or unittest run the tests beside those that a command names, and notes how each ends.

It runs in the user's own Python, which may be an old one, and imports only the standard library. As pytest's plug-in
it needs no knowledge of the command, which may be `make test`.
"""

import fnmatch
import importlib
import json
import os
import sys
import unittest
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any


@lru_cache(1)  # each test asks, and it lists them all
def _request() -> Any:
    """It has the `module` on trial, the `log`, and the tests to run in order, if `only` some are wanted."""
    with open(os.path.join(os.path.dirname(__file__), "other_tests.json")) as file:
        return json.load(file)


def _note(test: str, state: str) -> None:
    with open(_request()["log"], "a") as log:
        print(json.dumps([test, state]), file=log)


def _files_beside(named: "list[str]", patterns: "list[str]") -> "list[str]":
    """The nearest come first, since time may run out. Other folders may hold tests that reach live services."""
    module = _request()["module"].encode()

    def is_far(path: str) -> bool:
        with open(path, "rb") as file:
            return module not in file.read()

    folders = sorted({os.path.dirname(path) for path in named})
    names = ((folder, name) for folder in folders for name in sorted(os.listdir(folder)))
    found = [os.path.join(folder, name) for folder, name in names if any(fnmatch.fnmatch(name, it) for it in patterns)]
    return list(dict.fromkeys([*named, *sorted(filter(os.path.isfile, found), key=is_far)]))


def _wanted(tests: "dict[str, Any]") -> "list[Any]":
    only = _request()["only"]
    return [tests[name] for name in (tests if only is None else only) if name in tests]


def _leave_inner_runs_alone() -> None:
    os.environ.pop("LACUNA_OTHER_TESTS", None)
    os.environ["PYTEST_PLUGINS"] = os.environ.get("PYTEST_PLUGINS", "").replace(__name__, "").strip(",")


def pytest_cmdline_main(config: Any) -> Any:
    _leave_inner_runs_alone()
    option, paths = config.option, [os.path.abspath(word.partition("::")[0]) for word in config.args]
    files = list(filter(os.path.isfile, paths))
    # What the user has ruled out stays out, as it does with -m, --ignore and --deselect.
    keyword = option.keyword if "not" in option.keyword.replace("(", " ").split() else ""
    if not files and keyword == option.keyword:
        sys.exit(0)
    others = [word for word, path in zip(config.args, paths) if path not in files]  # noqa: B905
    # pytest ignores no file that it is given by name.
    ignored = [os.path.abspath(it) for it in (option.ignore or []) + (option.ignore_glob or [])]
    beside = _files_beside(files, config.getini("python_files"))
    config.args[:] = [it for it in beside if it in files or not any(fnmatch.fnmatch(it, no) for no in ignored)] + others
    vars(option).update(keyword=keyword, maxfail=0, continue_on_collection_errors=True, lf=False, stepwise=False)
    vars(option).update(numprocesses=0, dist="no")
    yield


def pytest_collection_finish(session: Any) -> None:
    session.items[:] = _wanted({item.nodeid: item for item in session.items})


def pytest_runtest_logstart(nodeid: str) -> None:
    _note(nodeid, "started")


def pytest_runtest_logreport(report: Any) -> None:
    if report.when == "call" or not report.passed:
        _note(report.nodeid, report.outcome)


def pytest_runtest_makereport(item: Any) -> Any:
    if (yield).get_result().failed and _request()["only"] is not None:
        item.session.shouldstop = "one failure is enough"


# As `pytest.hookimpl` would mark them. This Python may have no pytest.
for _hook in (pytest_cmdline_main, pytest_runtest_makereport):
    vars(_hook)["pytest_impl"] = {"hookwrapper": True}


def widen_unittest() -> None:
    vars(unittest)["TestProgram"].runTests = _run_unittests


def _run_unittests(program: Any) -> None:
    _leave_inner_runs_alone()
    loader, suite = unittest.TestLoader(), unittest.TestSuite()
    modules = [sys.modules[name] for name in dict.fromkeys(type(case).__module__ for case in _cases(program.test))]
    named = {os.path.abspath(it.__file__): it for it in modules if it.__file__ and it.__package__ != "unittest"}
    packages = {os.path.dirname(path): module.__package__ for path, module in named.items()}
    for path in _files_beside(list(named), ["test*.py"]):
        name = ".".join(filter(None, [packages[os.path.dirname(path)], os.path.basename(path)[:-3]]))
        with suppress(Exception, SystemExit):
            suite.addTest(loader.loadTestsFromModule(named.get(path) or importlib.import_module(name)))
    result = _Result()
    result.failfast = _request()["only"] is not None
    unittest.TestSuite(_wanted({case.id(): case for case in _cases(suite)})).run(result)


def _cases(suite: Any) -> "Iterator[Any]":
    if isinstance(suite, unittest.TestSuite):
        for member in suite:
            yield from _cases(member)
    else:
        yield suite


class _Result(unittest.TestResult):
    def startTest(self, test: unittest.TestCase) -> None:
        _note(test.id(), "started")

    def addSuccess(self, test: unittest.TestCase) -> None:
        _note(test.id(), "passed")
