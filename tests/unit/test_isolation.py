"""Whatever a trial writes, the user's tree and what it links to stay as they were."""

import os
import py_compile
import random
import shlex
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

from lacuna.errors import InputError
from lacuna.languages.javascript import JAVASCRIPT
from lacuna.languages.python import PYTHON
from lacuna.text.files import read_file
from lacuna.verify import inventory, kernel, project_copy
from lacuna.verify.command import CommandVerifier
from lacuna.verify.local import LocalExamples
from tests.helpers import HANG_SECONDS

BUGGY, RIGHT = (f"def one():\n    return {number}\n" for number in (2, 1))
SAVES = "from pathlib import Path\nPath(__file__).with_name('data.txt').write_text('trial')\n"
CHECK = "from shop import m; assert m.one() == 1"
needs_kernel = pytest.mark.skipif(not kernel.can_refuse_writes(), reason="this kernel cannot refuse a trial's writes")


@pytest.fixture(params=[pytest.param(True, id="kernel", marks=needs_kernel), pytest.param(False, id="as on Windows")])
def has_kernel(request, monkeypatch):
    monkeypatch.setattr(kernel, "can_refuse_writes", lambda: request.param)
    return request.param


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A project in a src layout with no `__init__.py`, what it links to, and an environment outside it."""
    files = {"shop/src/shop/m.py": BUGGY, "shop/.gitignore": "big/\n", "shop/src/shop/store.py": SAVES}
    for name in ("shop/src/shop", "shop/big", "outside", "further", "single"):
        files[f"{name}/data.txt"] = "real"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    links = {"shop/data": "../outside", "outside/on": tmp_path / "further", "shop/one.txt": "../single/data.txt"}
    for name, target in (links | {"shop/absent.txt": "../single/absent.txt", "outside/back": "../shop"}).items():
        (tmp_path / name).symlink_to(target)
    os.link(tmp_path / "shop/src/shop/data.txt", tmp_path / "second name.txt")
    venv.create(tmp_path / "env", symlinks=True)
    monkeypatch.chdir(tmp_path / "shop")
    subprocess.run(["git", "init", "-q"], check=True)
    install(f"{tmp_path}/shop/src")
    return tmp_path


def packages():
    return next(Path.cwd().parent.glob("env/lib/*/site-packages"))


def install(line):
    (packages() / "shop.pth").write_text(f"{line}\n")


def python(code):
    return f"{Path.cwd().parent}/env/bin/python -c {shlex.quote(code)}"


def passes(command, *texts):
    verifier = CommandVerifier(read_file("src/shop/m.py"), command, HANG_SECONDS, print)
    return [verifier.check(text).passes for text in texts]


def state_of(folder):
    def state(path):
        status = path.lstat()
        return status.st_mode, status.st_mtime_ns, status.st_nlink, path.is_file() and path.read_bytes()

    return {path: state(path) for path in folder.rglob("*") if "bin" not in path.parts}


FINDER = """import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == 'shop' else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("kind", ["path", "finder", "links", "own PYTHONPATH"])
def test_an_editable_install_leads_to_the_copy_from_the_first_run(home, has_kernel, kind):
    if kind == "finder":
        Path("src/shop/__init__.py").touch()
        (packages() / "finder.py").write_text(FINDER.format(f"{home}/shop/src/shop/__init__.py"))
        py_compile.compile(packages() / "finder.py")  # as the user's own first run does
        install("import finder")
    elif kind == "links":
        shutil.copytree(home / "shop/src", home / "links", copy_function=os.symlink)
        install(home / "links")
    before = state_of(home)
    command = "PYTHONPATH=tests " * (kind == "own PYTHONPATH") + python(f"import shop.store; {CHECK}")
    assert (passes(command, BUGGY, RIGHT), state_of(home)) == ([False, True], before)


def test_a_src_layout_without_init_runs_in_place_of_an_installed_copy():
    shutil.copytree("src", Path.cwd().parent / "installed")
    install(Path.cwd().parent / "installed")
    assert passes(python(CHECK), BUGGY, RIGHT) == [False, True]


def test_the_user_s_own_sitecustomize_still_runs():
    (packages() / "sitecustomize.py").write_text("import builtins\nbuiltins.WANTED = 1\n")
    assert passes(python(CHECK.replace("1", "WANTED")), BUGGY, RIGHT) == [False, True]


def test_what_a_link_leads_to_is_copied_and_put_back_for_each_trial(home, has_kernel):
    before, names = state_of(home), "data/data.txt data/on/data.txt one.txt data/back/big/data.txt"
    writes = f"for f in {names}; do grep -q real $f && echo trial > $f || exit; done; echo trial > absent.txt"
    assert (passes(f"{writes} && {python(CHECK)}", BUGGY, RIGHT), state_of(home)) == ([False, True], before)


def test_a_write_to_the_user_s_file_is_refused_by_name(home, has_kernel):
    Path("path.txt").write_text(f"{home}/outside/data.txt")
    before = state_of(home)
    with pytest.raises(InputError, match=r"writes to '.*outside/data\.txt'"):
        passes(python(f"open(open('path.txt').read(), 'w'); {CHECK}"), BUGGY)
    assert state_of(home) == before


@pytest.mark.parametrize("is_python", [True, pytest.param(False, marks=needs_kernel)])
def test_an_environment_outside_the_project_is_not_installed_into(home, monkeypatch, is_python):
    monkeypatch.setenv("VIRTUAL_ENV", "" if is_python else f"{home}/env")
    path = packages() / "shop.pth"
    with pytest.raises(InputError, match=r"writes to '.*shop\.pth'"):
        passes(python(f"open('{path}', 'w')") if is_python else f"pwd > {path}", BUGGY)
    assert path.read_text() == f"{home}/shop/src\n"


@needs_kernel
def test_3_gb_of_ignored_data_can_be_read_and_not_written():
    with open("big/all of it.bin", "wb") as file:
        file.truncate(3 * 2**30)
    reads = f"head -c 1 big/all*.bin > big/new.txt && echo trial > big/data.txt && {python(CHECK)}"
    assert passes(reads, BUGGY, RIGHT) == [False, True]
    with pytest.raises(InputError, match=r"writes to '.*big/all of it\.bin'"):
        passes(f"echo trial > 'big/all of it.bin' && {python(CHECK)}", BUGGY)
    assert [(it.name, it.stat().st_size) for it in sorted(Path("big").iterdir())] == [
        ("all of it.bin", 3 * 2**30),
        ("data.txt", 4),
    ]


def test_an_ignored_folder_of_too_many_files_does_not_stop_a_run(monkeypatch, has_kernel):
    monkeypatch.setattr(inventory, "_MOST_FILES", 30)
    for number in range(60):
        Path(f"big/{number}").touch()
    assert passes(python(CHECK), BUGGY, RIGHT) == [False, True]
    if has_kernel:
        assert passes(python(f"open('big/7'); {CHECK}"), BUGGY, RIGHT) == [False, True]
    else:
        with pytest.raises(InputError, match=r"needs '.*big', which is too large"):
            passes(python(f"open('big/7'); {CHECK}"), BUGGY)


@pytest.mark.parametrize("sibling", [SAVES, f"try:\n    exec({SAVES!r})\nexcept OSError:\n    raise ValueError\n"])
def test_a_sibling_module_of_examples_writes_to_a_copy(home, has_kernel, sibling):
    Path("src/shop/store.py").write_text(sibling)
    before, examples = state_of(home), LocalExamples("", PYTHON, HANG_SECONDS, Path("src/shop/m.py"), "one() == 1")
    assert [examples.check(f"import store\n{code}").passes for code in (BUGGY, RIGHT)] == [False, True]
    assert state_of(home) == before


@pytest.mark.skipif(not shutil.which("node"), reason="JavaScript checks run in Node.js")
def test_a_sibling_module_in_javascript_does_too(home, has_kernel):
    Path("store.js").write_text("exports.save = () => require('fs').writeFileSync(__dirname + '/data/data.txt', '');")
    code = "const { save } = require('./store.js');\nfunction one() { save(); return 1; }\nassert(one() === 1);\n"
    before = state_of(home)
    assert LocalExamples(code, JAVASCRIPT, HANG_SECONDS, Path("m.js")).check(code).passes
    assert state_of(home) == before


def test_examples_that_write_by_a_whole_path_are_not_blamed(home, has_kernel):
    code = f"def one():\n    open('{home}/outside/data.txt', 'w')\n    return 1\nassert one() == 1\n"
    verdict = LocalExamples(code, PYTHON, HANG_SECONDS, Path("src/shop/m.py")).check(code)
    assert verdict.obstacle == f"the code writes to {home}/outside/data.txt, which checks may not change"
    assert Path("data/data.txt").read_text() == "real"


def test_a_link_that_a_trial_puts_in_the_place_of_the_copy_is_not_followed(home):
    before, copy = state_of(home), project_copy.ProjectCopy([home / "shop"])
    shutil.rmtree(folder := copy.of(home / "shop"))
    folder.symlink_to(home / "shop")
    copy.reset()
    assert (folder.is_symlink(), (folder / "one.txt").read_text(), state_of(home)) == (False, "real", before)


def test_seatbelt_gets_the_deepest_rule_last():
    assert kernel.seatbelt_profile({Path('/a/"é"'): True, Path("/a"): False}) == (
        '(version 1)(allow default)(deny file-write* (subpath "/a"))(allow file-write* (subpath "/a/\\"é\\""))'
    )


IN_PYTHON = [
    *(f"open(p, {mode!r}).write('trial')" for mode in ("w", "a", "r+")),
    "open(p + '.new', 'x')",
    "os.write(os.open(p, os.O_WRONLY), b'trial')",
    "os.open(p, os.O_RDONLY | os.O_TRUNC)",
    "f = open(p, 'r+b'); mmap.mmap(f.fileno(), 0)[0] = 0",
    "os.truncate(p, 1)",
    "os.remove(p)",
    "os.rename(p, 'taken')",
    "open('mine', 'w'); os.replace('mine', p)",
    "shutil.copy(os.__file__, p)",
    "shutil.rmtree(os.path.dirname(p))",
    "shutil.move(os.path.dirname(p), p + '.moved')",
    "os.makedirs(p + '.d/e')",
    "os.symlink('x', p + '.link')",
    "os.symlink(os.path.abspath(p), name := tempfile.mktemp()); open(name, 'w')",
    "os.link(p, name := tempfile.mktemp()); open(name, 'w')",
    "tempfile.mkstemp(dir=os.path.dirname(p))",
    "os.chmod(p, 0o400)",
    "os.utime(p, (1, 1))",
    "sqlite3.connect(p + '.db').execute('create table t (a)')",
]
PAST_PYTHON = [
    "os.mkfifo(p + '.pipe')",
    "ctypes.CDLL(None).creat(p.encode(), 0o600)",
    "os.open(os.path.basename(p), os.O_WRONLY | os.O_TRUNC, dir_fd=os.open(os.path.dirname(p), os.O_RDONLY))",
    *(
        f"subprocess.run(['sh', '-c', {line!r}, p], stderr=subprocess.DEVNULL, start_new_session=True)"
        for line in ('echo trial >> "$0"', 'sed -i.old s/real/trial/ "$0"', 'rm -f "$0"', 'mv "$0" "$0.moved"')
    ),
]
# It changes only what is under the test's own folder or in the copy: `root` is one or the other.
WRITER = """import ctypes, mmap, os, shutil, sqlite3, subprocess, tempfile
def write():
    for way, root, name in {}:
        p = os.path.join(root or os.path.dirname(__file__) + '/../..', name)
        try:
            exec(way)
        except (OSError, ValueError, sqlite3.Error):
            pass
"""


@pytest.mark.parametrize("surface", ["--test", "--examples"])
def test_checks_that_write_in_every_way_change_nothing_of_the_user_s(home, has_kernel, monkeypatch, surface):
    monkeypatch.setattr(inventory, "_MOST_BYTES", 2**17)
    monkeypatch.setattr(inventory, "_SPARE_BYTES", 2**10)
    Path("big/large.bin").write_bytes(bytes(2**18))
    names = ["src/shop/data.txt", "big/large.bin", "data/data.txt", "data/on/data.txt", "one.txt", ".git/HEAD"]
    places = [(root, name) for root in ("", f"{home}/shop") for name in (*names, "absent.txt")]
    writes = [(way, *place) for way in IN_PYTHON + PAST_PYTHON * has_kernel for place in places]
    random.Random(surface).shuffle(writes)
    # In lots, since one write may remove what the next is aimed at.
    Path("src/shop/store.py").write_text(WRITER.format(f"{writes}[int(open(__file__ + '.lot').read())::3]"))
    for lot in range(3):
        Path("src/shop/store.py.lot").write_text(str(lot))
        before = state_of(home)
        if surface == "--test":
            command = python("from shop import m, store; store.write(); assert m.one() == 1")
            assert passes(command, RIGHT) == [True]
        else:
            code = f"import store\n{RIGHT}store.write()\nassert one() == 1\n"
            assert LocalExamples(code, PYTHON, HANG_SECONDS, Path("src/shop/m.py")).check(code).passes
        assert state_of(home) == before
