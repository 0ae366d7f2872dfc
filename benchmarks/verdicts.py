"""Whether the verdict of `--examples` is that of doctest and pytest, on the files of real packages. It needs no model.

python -m benchmarks.verdicts PACKAGE... --files 50

Each PACKAGE is the name of an installed one. Half of the files have doctests and half have tests, drawn with a fixed
seed and evenly from the packages. Each is judged as it is, and again with one comparison turned around on a line that
its checks run.
"""

import argparse
import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice, zip_longest
from pathlib import Path
from random import Random

from lacuna.languages.python import PYTHON
from lacuna.verify.examples import count_checks
from lacuna.verify.local import LocalExamples
from lacuna.verify.verifier import Verdict

_SECONDS = 20
_LONGEST = 40_000  # characters
_HAS_TESTS = re.compile(r"(?m)^ *def test")
_DOCTEST = (
    "import doctest, importlib, sys; sys.exit(bool(doctest.testmod(importlib.import_module(sys.argv[1])).failed))"
)
_NO_TESTS = 5  # pytest's status
_CHANGES = {ast.Eq: ast.NotEq, ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.Is: ast.IsNot, ast.In: ast.NotIn}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--files", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments, counts = parser.parse_args(), Counter[tuple[str, str, str]]()
    with tempfile.TemporaryDirectory() as name:
        root, random = Path(name), Random(arguments.seed)
        packages = [_copied(package, root) for package in arguments.packages]
        for has_tests in (False, True):
            for path in islice(_drawn(packages, random, has_tests=has_tests), arguments.files // 2):
                for version, own, real, said in _judged(path, root, random):
                    counts[version, real, own] += 1
                    print(f"{path.relative_to(root)}, {version}: {real}; Lacuna: {own} {said[:120]}", flush=True)
    for (version, real, own), count in sorted(counts.items()):
        print(f"{count:3} {version}: the real runner {real}, and Lacuna says {own}")
    wrong = sum(count for (_, real, own), count in counts.items() if {real, own} == {"passes", "fails"})
    print(f"{wrong} of {counts.total()} verdicts are wrong")


def _copied(package: str, root: Path) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin  # noqa: PT018
    return Path(shutil.copytree(Path(spec.origin).parent, root / package))


def _drawn(packages: list[Path], random: Random, *, has_tests: bool) -> Iterator[Path]:
    def suits(path: Path) -> bool:
        text = path.read_text(encoding="utf-8", errors="replace")
        is_of_kind = bool(_HAS_TESTS.search(text)) == has_tests and len(text) < _LONGEST
        return is_of_kind and (has_tests or ">>>" in text) and count_checks(text, "", PYTHON) > 0

    files = (sorted(package.rglob("*.py")) for package in packages)
    each = [filter(suits, random.sample(own, len(own))) for own in files]
    return (path for turn in zip_longest(*each) for path in turn if path)


def _judged(path: Path, root: Path, random: Random) -> Iterator[tuple[str, str, str, str]]:
    text = path.read_text(encoding="utf-8")
    verdict = LocalExamples(text, PYTHON, _SECONDS, path).check(text)
    yield "as it is", _word_for(verdict), _real(path, root), verdict.failure or verdict.omission
    if changed := _changed(text, verdict.lines, random):
        verdict = LocalExamples(changed, PYTHON, _SECONDS, path).check(changed)
        path.write_text(changed, encoding="utf-8")
        yield "changed", _word_for(verdict), _real(path, root), verdict.failure or verdict.omission
        path.write_text(text, encoding="utf-8")


def _changed(text: str, lines: set[int], random: Random) -> str | None:
    tree = ast.parse(text)
    comparisons = (node for node in ast.walk(tree) if isinstance(node, ast.Compare) and node.lineno in lines)
    if not (found := [node for node in comparisons if type(node.ops[0]) in _CHANGES]):
        return None
    node = random.choice(found)
    node.ops[0] = _CHANGES[type(node.ops[0])]()
    return ast.unparse(tree)


def _word_for(verdict: Verdict) -> str:
    return "passes" if verdict.passes else "fails" if verdict.failure else "not checked"


def _real(path: Path, root: Path) -> str:
    module = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    commands = [["-c", _DOCTEST, module]]
    if _HAS_TESTS.search(path.read_text(encoding="utf-8")):
        commands.append(["-m", "pytest", "-qx", "-pno:cacheprovider", str(path)])
    environment = os.environ | {"PYTHONPATH": str(root), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    for command in commands:
        try:
            status = subprocess.run(
                [sys.executable, "-B", *command],
                cwd=root,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=6 * _SECONDS,
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            return "does not finish"
        if status not in (0, _NO_TESTS):
            return "fails"
    return "passes"


if __name__ == "__main__":
    main()
