"""A new job or language is one file, and one line in a list."""

import json
import re

import httpx
import pytest

from lacuna import InputError, Lacuna
from lacuna.jobs import JOBS
from lacuna.languages import LANGUAGES
from tests.helpers import HANG_SECONDS, Watched, run, serving
from tests.toys.groovy import GROOVY
from tests.toys.name import name

TEXT = "A tale of two cats."


@pytest.fixture(autouse=True)
def _registered():
    JOBS.append(name)
    LANGUAGES.append(GROOVY)
    yield
    JOBS.remove(name)
    LANGUAGES.remove(GROOVY)


def props_of(client, name):
    components = client.get("/config").json()["components"]
    return next(found["props"]["props"][name] for found in components if found["type"] == "html")


def test_a_toy_job_is_reached_by_python_command_and_route(lacuna, tiny, tiny_folder, tmp_path):
    reply = Lacuna(tiny_folder).run("name", TEXT, most_tokens=3)
    assert (bool(re.fullmatch(rf".+: {TEXT}", reply.text)), reply.stats.tokens) == (True, 3)

    (tmp_path / "a.txt").write_text(TEXT)
    status, out, _ = lacuna("name", tmp_path / "a.txt", "--most-tokens", 3, "--json", "--model", tiny_folder)
    assert (status, json.loads(out)["text"]) == (0, reply.text)
    assert "The length of the name." in lacuna("name", "--help")[1]

    with serving(lambda report: tiny) as url, httpx.Client(base_url=url, timeout=HANG_SECONDS) as client:
        assert client.post("/api/v1/name", json={"text": TEXT, "most_tokens": 3}).json()["text"] == reply.text
        assert "'most_tokens'" in client.post("/api/v1/name", json={"text": TEXT, "most_tokens": 0}).json()["error"]
        assert "most_tokens" in client.get("/openapi.json").json()["components"]["schemas"]["NameBody"]["properties"]
        assert (props_of(client, "jobs")[-1]["label"], props_of(client, "languages")[-1]["label"]) == (
            "Name it",
            "Groovy",
        )


def test_a_toy_language_is_detected_parsed_hinted_and_documented(tiny):
    code = "@groovy.transform.Sortable\nclass Cat {}\n"
    assert re.fullmatch(rf"/// Cat: [A-Z].*\.\n{re.escape(code)}", run(tiny, code, "docstrings", steps=1)[1].text)
    watched = Watched(tiny)
    run(watched, f"{code}[[gap:line]]\n", instruction="a dog", steps=1)
    (before, _), (live,) = watched.reads[0]
    assert "//! a dog" in tiny.vocabulary.decode(before + live)
    with pytest.raises(InputError, match="SQL or Groovy"):
        run(tiny, TEXT, "docstrings")
