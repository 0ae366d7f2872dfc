"""What a file's project gives the models."""

import pytest

from lacuna.jobs.fill.references import BUDGET_TOKENS, References
from lacuna.languages.detection import language_named
from lacuna.languages.interface import interface_of
from lacuna.languages.python import PYTHON
from lacuna.model.surroundings import Surroundings
from lacuna.project.imports import imported_files
from lacuna.project.settings import settings_for


def imports_in(root, name, text, files):
    for own, content in ({".git/HEAD": ""} | files).items():
        (root / own).parent.mkdir(parents=True, exist_ok=True)
        (root / own).write_text(content)
    return [file["filename"] for file in imported_files(root / name, text, settings_for(root))]


@pytest.mark.parametrize(
    ("name", "text", "files"),
    [
        (
            "p/q/a.py",
            "import os\nfrom ..b import x\nfrom . import (\n  c,  # d\n  e as f,\n)\n",
            ["p/b.py", "p/q/c.py", "p/q/e.py"],
        ),
        ("tests/a.py", "import p.b as c, d\r\n", ["src/p/b.py", "d.py"]),
        ("s/a.ts", "import { x } from './b.js';\nimport y from 'react';\nrequire('../c');", ["s/b.ts", "c/index.js"]),
        ("src/a.rs", "use std::io;\nuse crate::b::c::Thing;\nmod d;", ["src/b/c.rs", "src/d/mod.rs"]),
        ("m/java/x/A.java", "import java.util.List;\nimport static x.y.B.make;", ["m/java/x/y/B.java"]),
        ("c/a.go", 'import (\n\t"fmt"\n\t"example.com/m/pkg/b"\n)\n', ["c/own.go", "pkg/b/b.go"]),
    ],
)
def test_imports_are_found_in_each_language(tmp_path, name, text, files):
    assert imports_in(tmp_path, name, text, dict.fromkeys([*files, "unused.py"], "x\n")) == files


def test_a_package_passes_on_what_it_exports(tmp_path):
    files = {"p/__init__.py": "from .b import x", "p/b.py": "from .c import y", "p/c.py": "y = 1"}
    assert imports_in(tmp_path, "a.py", "from p import x", files) == ["p/__init__.py", "p/b.py"]


def test_what_is_ignored_left_out_linked_or_outside_is_never_read(tmp_path):
    (root := tmp_path / "project").mkdir()
    (tmp_path / "outside.py").write_text("KEY = 1")
    (root / "linked.py").symlink_to(tmp_path / "outside.py")
    files = dict.fromkeys(["secret.py", "local/keys.py", "vendor/v.py", "own.py"], "x = 1")
    files |= {".gitignore": "secret.py\nlocal/\n", "lacuna.toml": 'exclude = ["vendor"]'}
    text = "import secret, local.keys, vendor.v, linked, outside, own\nfrom ..outside import KEY\n"
    assert imports_in(root, "a.py", text, files) == ["own.py"]


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        (
            "python",
            'N = 3\n@x\nclass A(B):\n    """Holds. More."""\n'
            "    def f(\n        self, a,  # c\n    ):\n        hidden = 1\n",
            'N = 3\nclass A(B):\n    """Holds."""\n    def f(self, a): ...',
        ),
        (
            "typescript",
            "/** Adds. */\nexport const add = (a: number) => { hidden() };",
            "// Adds.\nadd = (a: number) => { ... }",
        ),
        (
            "go",
            "package p\n\n// Add adds.\nfunc Add(a int) int { return hidden }",
            "// Add adds.\nfunc Add(a int) int { ... }",
        ),
        (
            "rust",
            "impl A {\n    /// Adds.\n    pub fn add(&self) { hidden() }\n}",
            "// Adds.\npub fn add(&self) { ... }",
        ),
    ],
)
def test_an_interface_is_headers_and_summaries(language, code, expected):
    assert "\n".join(entry.text for entry in interface_of(code, language_named(language))) == expected


def test_what_is_imported_and_not_yet_used_goes_first_within_the_budget():
    code = "".join(f'def step_{n}(value):\n    """Does step {n}."""\n    return {n}\n\n' for n in range(400))
    document = "from steps import step_7, step_300\n\nx = step_7(1)\n"
    references = References([{"filename": "p/steps.py", "text": code}], document, PYTHON)
    text = references.for_gap(Surroundings(document, ""), lambda text: len(text) // 3 + 1)
    assert text.startswith("# steps.py\n")
    assert ('def step_300(value):\n    """Does step 300."""' in text, "return" in text) == (True, False)
    assert len(text) // 3 <= BUDGET_TOKENS
