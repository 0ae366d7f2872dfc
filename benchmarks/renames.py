"""Renames a project's own functions, types, members and parameters at random, and has its compiler or tests judge.

python -m benchmarks.renames COPY --check 'go vet ./...' --files '*.go'

It writes in COPY, and puts every file back. Renames that leave no use are checked together, and by halves if the check
then fails. It loads no model.
"""

import subprocess
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from lacuna.errors import InputError
from lacuna.languages.detection import detect_language
from lacuna.languages.nodes import text_of
from lacuna.languages.renaming import Request, renaming
from lacuna.languages.signatures import functions_in
from lacuna.languages.symbols.change import Change
from lacuna.languages.symbols.project import Project
from lacuna.languages.symbols.scopes import Source
from lacuna.project.neighbours import Neighbours
from lacuna.text.document import Span, apply_edits
from lacuna.verify.reports import is_test_file


class Target(NamedTuple):
    kind: str
    path: Path
    span: Span
    name: str


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("copy", type=Path)
    parser.add_argument("--check", required=True, help="a command that passes in the copy")
    parser.add_argument("--files", required=True, help="a pattern of those from which names are drawn")
    parser.add_argument("--each", type=int, default=15, help="renames of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="say what was left, and what broke")
    arguments = parser.parse_args()
    root = arguments.copy.resolve()
    everything = [
        it for path in sorted(root.glob(arguments.files)) if not is_test_file(path.name) for it in _targets(path)
    ]
    Random(arguments.seed).shuffle(everything)
    distinct = list({it.name: it for it in everything}.values())
    kinds = ("top level", "member", "parameter")
    targets = [it for kind in kinds for it in [it for it in distinct if it.kind == kind][: arguments.each]]
    text = (first := targets[0].path).read_text(encoding="utf-8")
    project = Neighbours(first, text, detect_language(text, first.name)).project
    changes = {it: _change(project.changed({}, it.path), it) for it in targets}
    whole = {it: change for it, change in changes.items() if change and not change.left}
    assert _passes([], root, arguments.check, is_shown=True), "the check fails before any rename"
    broken = list(_broken(list(whole), whole, root, arguments.check, is_shown=arguments.show))
    for kind in kinds:
        outcomes = Counter(
            "broke" if it in broken else "whole" if it in whole else "left some" if changes[it] else "declined"
            for it in targets
            if it.kind == kind
        )
        print(kind, dict(outcomes), flush=True)
    print("in several files:", sum(len(change.edits) > 1 for change in whole.values()))
    for it, change in changes.items() if arguments.show else ():
        if it in broken or it not in whole:
            left = (
                [(path.name, flag.reason) for path, flags in change.left.items() for flag in flags] if change else None
            )
            print(
                "BROKE" * (it in broken),
                it.path.name,
                it.name,
                left and len(left),
                left and list(dict.fromkeys(left))[:3],
            )


def _targets(path: Path) -> Iterator[Target]:
    source = Source(path, text := path.read_text(encoding="utf-8"), detect_language(text, path.name))
    for function in functions_in(source):
        name, is_member = text_of(function.name), bool(function.owners) or source.is_a(function.name, "field")
        if name.isidentifier() and not name.startswith("__") and name not in ("constructor", "main", "init"):
            yield Target("member" if is_member else "top level", path, source.span_of(function.name), name)
        for slot in function.signature.slots if function.signature else ():
            for node in source.declared(slot.name).get(function.node, ())[: slot.name != "_"]:
                yield Target("parameter", path, source.span_of(node), slot.name)


def _change(project: Project, target: Target) -> Change | None:
    try:
        return renaming(project, target.span, Request(target.name, f"{target.name}Anew"))
    except InputError:
        return None


def _broken(
    targets: list[Target], changes: dict[Target, Change], root: Path, check: str, *, is_shown: bool
) -> Iterator[Target]:
    if _passes([changes[it] for it in targets], root, check, is_shown=is_shown and len(targets) == 1):
        return
    if len(targets) == 1:
        yield targets[0]
        return
    for half in (targets[: len(targets) // 2], targets[len(targets) // 2 :]):
        yield from _broken(half, changes, root, check, is_shown=is_shown)


def _passes(changes: Sequence[Change], root: Path, check: str, *, is_shown: bool) -> bool:
    together = Change()
    for path, edits in (pair for change in changes for pair in change.edits.items()):
        together.add(path, edits)
    before = {path: path.read_bytes() for path in together.edits}
    try:
        for path, edits in together.edits.items():
            path.write_bytes(apply_edits(before[path].decode(), edits).encode())
        result = subprocess.run(check, shell=True, cwd=root, capture_output=True, text=True)
    finally:
        for path, content in before.items():
            path.write_bytes(content)
    if result.returncode and is_shown:
        print((result.stdout + result.stderr)[-600:])
    return not result.returncode


if __name__ == "__main__":
    main()
