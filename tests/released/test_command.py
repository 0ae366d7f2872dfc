import io
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.helpers import BASE
from tests.released import CODE, CORPUS, GAP, PROSE, TRACEBACK, outcome, places

JOBS = {"fill": "gap.txt", "fix": "unparsed.py", "doc": "short.py", "proofread": "prose.txt", "rewrite": "short.txt"}
COMMANDS = [*JOBS, "serve", "train", "models"]
UNPARSED = "def same(a)\n    return a\n"
FILES = {
    **dict.fromkeys(["gap.txt", "-gap.txt", "src/a.txt", "src/b.txt"], GAP),
    "free.txt": "The [[gap]] sat down.\n",
    "marked.txt": "The <FILL:2> saw [[gap]].\n",
    "prose.txt": PROSE,
    "short.txt": "The old cat sat down.\n",
    "code.py": CODE,
    "report.txt": TRACEBACK,
    "unparsed.py": UNPARSED,
    "short.py": "def rest():\n    pass\n",
    "styled.py": 'def one(a):\n    pass\n\n\ndef two(b):\n    """Two.\n\n    :param b: B.\n    """\n',
    "src/corpus.py": CORPUS,
}
REPLIES = {}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, tiny_folder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LACUNA_TOKEN", raising=False)
    Path("src").mkdir()
    Path("tiny").symlink_to(tiny_folder)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.fixture
def run(lacuna):
    """Takes a command line as a shell would. The model is the tiny one, unless the line names another."""

    def call(line):
        command, *words = shlex.split(line)
        return lacuna(command, "--model", "./tiny", *words)

    return call


@pytest.fixture
def reply(run):
    """Runs each command line once, since many tests compare with the same one."""

    def call(line):
        if line not in REPLIES:
            status, out, err = run(line.replace(" ", " --json --steps 2 ", 1))
            assert status == 0, err
            REPLIES[line] = outcome(json.loads(out))
        return REPLIES[line]

    return call


@pytest.mark.parametrize("line", ["--version", "-h", "--help", *(f"{c} -h" for c in COMMANDS)])
def test_help_and_version_go_to_standard_output(lacuna, capsysbinary, line):
    try:
        status, out, _ = lacuna(*line.split())
    except SystemExit as end:
        status, out = end.code, capsysbinary.readouterr().out.decode()
    assert status == 0
    expected = ["lacuna "] if line == "--version" else ["model"] if " " in line else COMMANDS
    assert [word for word in expected if word not in out] == []


@pytest.mark.parametrize(("command", "name"), JOBS.items())
def test_a_job_prints_its_result_or_writes_it_with_a_diff(run, command, name):
    line = f"{command} {name} --steps 1" + f" --model {BASE}" * (command == "proofread")
    status, new, _ = run(line)
    assert (status, Path(name).read_text()) == (0, FILES[name])
    status, diff, _ = run(f"{line} --write --diff")
    assert (status, Path(name).read_text()) == (0, new)
    subprocess.run(["git", "apply", "--reverse"], input=diff, text=True, check=True)
    assert Path(name).read_text() == FILES[name] != new


@pytest.mark.parametrize(
    "line",
    [
        "fill --seed 9 gap.txt --seed=5 --json",
        "fill --seed 5 -- -gap.txt",
        "fill - --seed 5",
        "fill gap.txt --seed 5 --temperature 0.6 --device auto --precision auto --family modernbert --adapter none",
    ],
)
def test_spellings_of_one_command(reply, monkeypatch, line):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(GAP.encode())))
    assert reply(line) == reply("fill gap.txt --seed 5")


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        *((f"{command} {JOBS[command]}", "--steps 1") for command in ("fill", "doc")),
        *((f"{command} {JOBS[command]}", "--seed 5") for command in ("fill", "doc", "rewrite")),
        *((f"{command} {JOBS[command]} --seed 5", "--temperature 0") for command in ("fill", "doc", "rewrite")),
        ("fill gap.txt", "--precision bfloat16"),
        ("fill gap.txt", f"--model {BASE}"),
        (f"fill gap.txt --model {BASE}", "--instruction 'A story about a dog'"),
        (f"rewrite short.txt --model {BASE}", "--instruction 'A story about a dog'"),
        ("rewrite short.txt", "--strength 1"),
    ],
)
def test_a_flag_changes_the_outcome(reply, line, flags):
    assert reply(f"{line} {flags}") != reply(line)


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("fill marked.txt --marker <FILL>", r"\AThe [^<]+ saw \[\[gap\]\]"),
        ("fill free.txt --words 'purple, sea otter'", r"purple.*sea otter"),
        ("doc styled.py --style google", r"Args:\n"),
        ("doc styled.py --style numpy", r"Parameters\n +-----"),
        ("doc code.py --lines 5-6 --style sphinx", r"\Adef add\(\):\n    x(?s:.*):param n:"),
    ],
)
def test_a_flag_shapes_the_text(reply, line, pattern):
    assert re.search(pattern, reply(line)["text"])


@pytest.mark.parametrize(("lines", "chosen"), [("3", {3}), *((f"3{mark}5", {3, 4, 5}) for mark in "-:,")])
def test_spellings_of_lines(reply, lines, chosen):
    Path("six.txt").write_text("The cat sat down.\n" * 6)
    text = reply(f"rewrite six.txt --lines {lines}")["text"]
    assert {number for number, line in enumerate(text.splitlines(), 1) if line != "The cat sat down."} == chosen


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("fix code.py --lines 5-6", CODE.index("def half")),
        ("fix code.py --traceback report.txt", CODE.index("def half")),
        (f"proofread prose.txt --lines 2 --model {BASE}", PROSE.index("The old")),
    ],
)
def test_a_flag_narrows_the_work(reply, line, first):
    assert min(places(reply(line))) >= first


def test_encoding_replaces_detection(reply):
    Path("other.txt").write_bytes(f"Café. {GAP}".encode())
    assert reply("fill other.txt --encoding cp1251")["text"].startswith("Café.".encode().decode("cp1251"))


@pytest.mark.parametrize(("paths", "status"), [("src", 0), ("src/a.txt no src/b.txt", 2)])
def test_several_files_give_a_line_each_and_the_worst_status(run, paths, status):
    found, out, _ = run(f"fill {paths} --json --write --steps 1")
    written = {name: Path(name).read_text() for name in ("src/a.txt", "src/b.txt")}
    assert (found, {line["file"]: line["text"] for line in map(json.loads, out.splitlines())}) == (status, written)


@pytest.mark.parametrize(
    ("flags", "status", "text"),
    [
        ("--test 'grep -q : unparsed.py'", 0, UNPARSED.replace(")", "):")),
        ("--test true", 0, UNPARSED),
        ("--test false", 1, UNPARSED),
        ("--test 'sleep 9000' --timeout 0.1", 1, UNPARSED),
    ],
)
def test_fix_tries_suggestions_until_the_test_passes(run, flags, status, text):
    assert run(f"fix unparsed.py --write {flags}")[:2] == (status, "")
    assert Path("unparsed.py").read_text() == text


def test_models_lists_and_checks(lacuna):
    status, out, _ = lacuna("models")
    assert (status, BASE in out, "answerdotai/ModernBERT-large" in out) == (0, True, True)
    assert [lacuna("models", "--check", name)[0] for name in (BASE, "./tiny")] == [0, 1]


MODEL_FLAGS = {"--family kin": "kin", "--device abacus": "abacus", "--precision int3": "int3", "--seed -1": "seed"}
MODEL_FLAGS |= {"--adapter lost.safetensors": "lost.safetensors"}
JOB_FLAGS = {"--diff --json": "--json", "--language klingon": "klingon", "--encoding rune": "rune"}
JOB_FLAGS |= {"--steps 0": "steps", "--temperature 3": "temperature", "--model ./src": "src"}
WRONG = {
    **{f"{job} {flags} {JOBS[job]}": cause for job in JOBS for flags, cause in (MODEL_FLAGS | JOB_FLAGS).items()},
    **{
        f"{line} {flags}": cause
        for line in ("models --check ./tiny", "train src")
        for flags, cause in MODEL_FLAGS.items()
    },
    # With no model in its folder, a server that ignored the flag would stop all the same.
    **{f"serve --port 0 --model ./src {flags}": MODEL_FLAGS[flags] for flags in list(MODEL_FLAGS)[:4]},
    "serve --port 0 --model ./src --token 'a b'": "token",
    "serve --port 65536": "port",
    "paint gap.txt": "paint",
    "fill": "file",
    "fill lost.txt": "lost.txt",
    "train src --family masked --steps 1 --lines 0": "ModernBERT",
    "fill gap.txt --colour": "--colour",
    "fill gap.txt --temp 1": "--temp",
    "fill gap.txt --seed": "--seed",
    "fill - --write": "--write",
    "fill prose.txt": "gap",
    "fill gap.txt --adapter bundled": "ModernBERT-large",
    **{f"{job} code.py --language prose": "prose" for job in ("fix", "doc")},
    "fix code.py --timeout 0": "timeout",
    "fix code.py unparsed.py --test true": "--test",
    "doc code.py --style ornate": "ornate",
    "rewrite prose.txt --strength 0": "strength",
    **{f"rewrite prose.txt --lines {lines}": "--lines" for lines in ("0", "2-1", "x", "99")},
    "train gap.txt": "gap.txt",
    "train src --out gap.txt": "gap.txt",
    "train src --steps 0 --lines 0": "--steps",
    **{f"train src {flag} 0": flag for flag in ("--batch", "--rank", "--learning-rate")},
}


@pytest.mark.parametrize(("line", "cause"), WRONG.items())
def test_wrong_usage_is_status_2_and_one_line_that_names_the_cause(run, line, cause):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    *progress, message = err.splitlines()
    assert message.startswith("lacuna: ")
    assert cause.lower() in message.lower()
    # Only what has begun to load may have reported progress.
    assert len(progress) <= (line.startswith("serve") or "bundled" in line)


def test_a_taken_port_is_named(lacuna):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, err = lacuna("--port", port, "--model", "./src")
    assert (status, str(port) in err) == (2, True)


def test_no_command_serves(tiny_folder):
    host = "127.0.0.2" if sys.platform == "linux" else "127.0.0.1"
    models = ["./tiny", *(shutil.copytree(tiny_folder, name) for name in ("./second", "./third"))]
    flags = f"--port 0 --host {host} --no-browser --seed 5 --model {' --allow-model '.join(models)}"
    command = [sys.executable, Path(__file__).parents[2] / "app.py", *flags.split()]
    environment = os.environ | {"LACUNA_TOKEN": "secret", "BROWSER": "sh -c 'touch opened' %s"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://[\d.]+:\d+", line)))
            assert url.startswith(f"http://{host}:")
            with httpx.Client(base_url=url, timeout=None) as client:
                assert client.get("/v1/models").status_code == 401
                client.headers["Authorization"] = "Bearer secret"
                assert [model["id"] for model in client.get("/v1/models").json()["data"]] == models
                bodies = [{"text": GAP, "model": "./third", "seed": seed} for seed in (None, 5, 0)]
                usual, five, zero = (client.post("/api/v1/fill", json=body).json()["text"] for body in bodies)
            assert usual == five != zero
            assert not Path("opened").exists()
        finally:
            server.kill()
