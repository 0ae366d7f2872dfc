"""Shows that a change leaves every seeded reply and frame as it was.

python -m tests.pins FOLDER --checkout OLD    records into FOLDER
python -m tests.pins FOLDER                   compares this checkout with that recording

Near ties fall differently on another CPU or number of threads, so a recording holds only where it was made,
and none is committed.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import httpx
import torch
from huggingface_hub import hf_hub_download
from transformers import ModernBertConfig, ModernBertForMaskedLM

from tests.checkpoints import BUILDERS

BASE = "answerdotai/ModernBERT-base"
CODE = "def total(rows):\n    count = 0\n    for row in rows:\n        count -= len(row)\n    return count\n"
STORY = "Tom went to the market. {} He walked home happy."
SLIPS = "She have two brothers. i recieved the the letter, and i dont mind. We went to station on monday."
OTHERS = {
    "javascript": "function add(a, b) {\n  return a - b;\n}\n",
    "tsx": "class A {\n  m(n?: number): void { throw new RangeError() }\n}\n",
    "go": "package p\n\nfunc Add(a, b int) int {\n\treturn a\n}\n",
    "rust": "fn f(n: u8) -> Result<u8, E> {\n    Ok(n)\n}\n",
    "java": "class A {\n    int f(int n) throws E { return 1; }\n}\n",
}
FILLS = [
    *({"text": STORY.format(f"[[gap{shape}]]")} for shape in ("", ":word", ":sentence", ":paragraph", ":1", ":20")),
    *({"text": CODE.replace("    count = 0", f"[[gap:{shape}]]")} for shape in ("line", "block")),
    {"text": "def f([[gap]]):\r\n\treturn [[gap]] * (2\r\n"},
    {"text": STORY.format("[[gap:sentence]]"), "words": ["apple", "rain"]},
    {"text": STORY.format("X"), "gaps": [{"start": 24, "end": 25, "pieces": ["The", None, " was", None, "."]}]},
    {"text": CODE, "gaps": [{"start": 17, "end": 30}], "instruction": "start at one"},
    {"text": '名前 = "東京[[gap]]"', "steps": 1},
    {"text": STORY.format("[[gap]]"), "order": "left-to-right", "seed": 2},
    {"text": "x = [[gap]]\nprint(x)\n", "seed": 5, "steps": 32},
]
EVERY_JOB = [
    *(("fill", body) for body in FILLS),
    ("fix", {"text": CODE}),
    ("fix", {"text": CODE.replace("in rows:", "in rows")}),
    ("fix", {"text": CODE.replace("len(row)", "len row row")}),
    ("docstrings", {"text": CODE, "steps": 4}),
    ("proofread", {"text": SLIPS}),
    ("rewrite", {"text": STORY.format("It rained."), "seed": 3}),
    ("rewrite", {"text": CODE, "strength": 0.6, "steps": 2}),
    ("rewrite", {"text": "Be brief.", "instruction": "Longer", "steps": 3}),
    ("rewrite", {"text": "x = 1\n", "instruction": "Rename", "steps": 2, "seed": 4}),
]
EVERY_LANGUAGE = [
    *(
        (job, {"text": code, "language": name, "steps": 2})
        for name, code in OTHERS.items()
        for job in ("docstrings", "fix")
    ),
    *(("docstrings", {"text": CODE, "style": style, "steps": 1}) for style in ("numpy", "sphinx")),
    *(
        ("fill", {"text": "a = 1\n[[gap:line]]\n", "language": name, "instruction": "two", "steps": 2})
        for name in (*OTHERS, "ruby", "sql", "make", "toml", "haskell", "c", "kotlin")
    ),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[1])
    arguments = parser.parse_args()
    folder, lacuna = arguments.folder.resolve(), [sys.executable, arguments.checkout / "app.py"]
    recording = folder / "recording.json"
    if not recording.exists():
        write_models(folder, lacuna)
    families = {str(folder / name): EVERY_JOB for name in BUILDERS if name not in ("open-dcoder", "a2d-qwen2")}
    tiny = str(folder / "tiny")
    found = {
        **streams(lacuna, {tiny: EVERY_JOB + EVERY_LANGUAGE, BASE: EVERY_JOB, **families}),
        **streams(lacuna, {str(folder / "open-dcoder"): EVERY_JOB}, "--family", "open-dcoder"),
        **streams(lacuna, {tiny: EVERY_JOB}, "--adapter", str(folder / "head.safetensors")),
    }
    if not recording.exists():
        recording.write_text(json.dumps(found))
    changed = [key for key, events in json.loads(recording.read_text()).items() if found[key] != events]
    (folder / "latest.json").write_text(json.dumps(found))
    print(*changed, f"{len(changed)} of {len(found)} runs differ; {sum(map(len, found.values()))} events", sep="\n")
    return bool(changed)


def write_models(folder, lacuna):
    for name, build in BUILDERS.items():
        (folder / name).mkdir(parents=True)
        build(folder / name)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    ModernBertForMaskedLM(ModernBertConfig(**sizes, initializer_range=0.3)).save_pretrained(folder / "tiny")
    shutil.copy(hf_hub_download(BASE, "tokenizer.json"), folder / "tiny")
    (folder / "code").mkdir()
    shutil.copy(textwrap.__file__, folder / "code")
    options = ["--model", "tiny", "--steps", "0", "--lines", "24", "--out", "head.safetensors"]
    subprocess.run([*lacuna, "train", "code", *options], cwd=folder, check=True)


def streams(lacuna, requests, *options):
    """Each request's events, without their times."""
    first, *others = requests
    command = [*lacuna, "--port=0", "--no-browser", f"--model={first}", *(f"--allow-model={name}" for name in others)]
    with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://127\S+", line)))
            return {
                json.dumps([model, *options, job, body]): events_of(f"{url}/api/v1/{job}", body | {"model": model})
                for model, cases in requests.items()
                for job, body in cases
            }
        finally:
            server.terminate()


def events_of(url, body):
    lines = httpx.post(url, json=body | {"stream": True}, timeout=None).raise_for_status().text.split("\n")
    return [
        json.loads(re.sub(r'"seconds": ?[\d.]+', '"seconds": 0', line[6:])) for line in lines if line[:5] == "data:"
    ]


if __name__ == "__main__":
    sys.exit(main())
