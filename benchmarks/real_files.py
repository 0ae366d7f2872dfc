"""What Lacuna must never do to real, valid files.

python -m benchmarks.real_files FOLDER... --documented 20

Fix's syntax repair runs on every file. Every word that Proofread may change is scrambled, and another parser than
Lacuna's, or another use of it, must find all but the prose as it was. Add docstrings runs on stripped functions of
some Python files, and pydoclint reads the result. AsciiDoc needs the asciidoctor command.
"""

import ast
import codecs
import doctest
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

from docutils import nodes
from docutils.core import publish_doctree
from markdown_it import MarkdownIt
from pygments.lexers import get_lexer_for_filename

from benchmarks.harness import Bench, Row, events_of, options
from lacuna.events import Edit, Events
from lacuna.jobs.context import JobContext
from lacuna.jobs.fix.syntax import SURE, syntax_repairs
from lacuna.jobs.prose import Prose
from lacuna.languages.detection import detect_language
from lacuna.text.document import apply_edits
from lacuna.text.files import read_file
from lacuna.text.whitespace import normalized
from lacuna.verify.syntax import first_error

_Documentable = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
_SUFFIXES = {
    *(".py", ".ts", ".go", ".rs", ".java", ".c", ".cc", ".cs", ".rb", ".php", ".kt", ".sql", ".sh"),
    *(".md", ".rst", ".tex", ".typ", ".adoc", ".ipynb"),
}
_DIRECTIVE = re.compile(r"(?:#|//) *(?:type:|noqa|pragma|go:|\+build|nolint|@ts-|eslint-|biome-ignore|prettier-).*")
_TEX_CODE = re.compile(r"\\(?:label|[cC]?ref|cite\w*|input|include\w*|url|href|begin|end)(?:\[[^\]]*\])?\{[^{}]*\}")
# Types stay in the signature, and a class's attributes are not listed.
_PYDOCLINT = "--style google --arg-type-hints-in-docstring False --check-return-types False --check-yield-types False"
_PYDOCLINT += " --allow-init-docstring True"
_ABOUT_THE_SIGNATURE = ("DOC106", "DOC107")


def main() -> None:
    parser = options(__doc__, rows=0, takes_data=False)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--documented", type=int, default=20, help="functions, each from another file")
    bench = Bench(arguments := parser.parse_args())
    paths = sorted(path for folder in arguments.folders for path in folder.rglob("*") if path.suffix in _SUFFIXES)
    tally = Counter[str]()
    for path in paths:
        file = read_file(str(path))
        text = normalized(file.decoded.text)
        language = detect_language(text, path.name)
        is_rejected = first_error(text, language) is not None
        sentences = Prose(text, language).all_sentences
        words = [each.span_of(word) for each in sentences for word in each.words]
        scrambled = apply_edits(text, [Edit(*word, codecs.encode(text[slice(*word)], "rot13"), 0.0) for word in words])
        versions = [file.notebook.written(each) if file.notebook else each for each in (text, scrambled)]
        faults = {
            "rejected by the grammar": is_rejected,
            "syntax repair applied": is_rejected and bench.result(_repair, str(path), text, language.name)["applied"],
            "changed outside prose": _code_of(versions[0], path) != _code_of(versions[1], path),
        }
        for fault in filter(faults.get, faults):
            print(f"{fault}: {path}")
        tally.update({"files": 1, path.suffix: 1, "words": len(words), f"words in {path.suffix}": len(words), **faults})
    programs = [(path, _functions(path)) for path in paths if path.suffix == ".py"]
    programs, random = [each for each in programs if each[1]], Random(arguments.seed)
    for path, functions in random.sample(programs, min(arguments.documented, len(programs))):
        result = bench.result(_documented, code := random.choice(functions), code)
        print(f"# {path}\n{result['text']}", *result["findings"], sep="\n")
        tally.update({"documented": result["text"] != code, "pydoclint findings": len(result["findings"])})
    print(*(f"{name:26}{int(count)}" for name, count in tally.items()), sep="\n")


def _repair(bench: Bench, text: str, language: str) -> Row:
    def search(job: JobContext, _: object) -> Events:
        repairs = yield from syntax_repairs(job)
        yield job.reply(repairs[0].edits if repairs and repairs[0].score >= SURE else [])

    request = replace(bench.request("fix", text, language=language), run=search)
    return {"applied": bool(events_of(request, bench.denoiser)[1].edits)}


def _code_of(text: str, path: Path) -> list[object]:
    """All of a file that is not prose."""
    if path.suffix == ".ipynb":
        notebook = json.loads(text)
        for cell in notebook["cells"]:
            kind = {"markdown": "cell.md", "code": "cell.pyw"}.get(cell["cell_type"])
            cell["source"] = _code_of("".join(cell["source"]), Path(kind)) if kind else cell["source"]
        return [notebook]
    if path.suffix == ".adoc":
        page = subprocess.run(
            ["asciidoctor", "-q", "-e", "-a", "sectids!", "-"], input=text, capture_output=True, text=True
        ).stdout
        return re.findall(r"(?s)<pre.*?</pre>|<code.*?</code>|<[^>]*>", page)
    if path.suffix == ".md":
        blocks = MarkdownIt("commonmark").enable("table").parse(text)
        tokens = (token for block in blocks for token in block.children or [block] if token.type != "text")
        return [
            (it.type, it.attrs, re.sub(r"(?:\A|>)[^<]*", "", it.content) if "html" in it.type else it.content)
            for it in tokens
        ]
    if path.suffix == ".rst":
        settings = {"report_level": 5, "halt_level": 5, "file_insertion_enabled": False}
        elements = publish_doctree(text, settings_overrides=settings).findall(nodes.Element)
        fixed = nodes.literal | nodes.literal_block | nodes.doctest_block | nodes.problematic | nodes.comment
        # A mere remark, such as that two titles are alike, is no part of the document.
        own = (it for it in elements if 1 not in (it.get("level"), it.parent and it.parent.get("level")))
        return [(it.tagname, it.get("refuri"), it.astext() * isinstance(it, fixed)) for it in own]
    if path.suffix == ".py":
        tree, examples = ast.parse(text), list[object]()
        for node in ast.walk(tree):
            if isinstance(node, _Documentable) and (docstring := ast.get_docstring(node)):
                examples += [(it.source, it.want) for it in doctest.DocTestParser().get_examples(docstring)]
                del node.body[0]
        return [ast.dump(tree), *examples, *_DIRECTIVE.findall(text)]
    free = ("Text", "Comment", "Doc", "Heading") if path.suffix != ".tex" else ("Text", "Attribute")
    lexed = get_lexer_for_filename(path.name).get_tokens(text)
    code = [own for kind, own in lexed if not set(kind) & set(free)]
    return [*code, *(_TEX_CODE if path.suffix == ".tex" else _DIRECTIVE).findall(text)]


def _functions(path: Path) -> list[str]:
    """Those of middling length that take a parameter, without their docstrings."""
    functions = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.FunctionDef)]
    for function in functions:
        function.body = function.body[bool(ast.get_docstring(function)) :] or [ast.Pass()]
    own = (each for each in functions if {arg.arg for arg in each.args.args} - {"self"})
    return [code for each in own if 3 <= (code := ast.unparse(each) + "\n").count("\n") <= 25]


def _documented(bench: Bench, code: str) -> Row:
    text = bench.reply("docstrings", code, language="python", style="google").text
    # A method is checked as one only inside a class.
    is_method = re.search(r"def \w+\((self|cls)\b", code)
    with tempfile.TemporaryDirectory() as folder:
        module = "class A:\n" + re.sub(r"(?m)^(?=.)", "    ", text) if is_method else text
        (path := Path(folder, "module.py")).write_text(module, encoding="utf-8")
        command = [str(Path(sys.executable).with_name("pydoclint")), *_PYDOCLINT.split(), str(path)]
        report = subprocess.run(command, capture_output=True, text=True, check=False)
    findings = re.findall(r"DOC\d+.*", report.stdout + report.stderr)
    return {"text": text, "findings": [each for each in findings if not each.startswith(_ABOUT_THE_SIGNATURE)]}


if __name__ == "__main__":
    main()
