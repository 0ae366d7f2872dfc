"""Who may name a server, and where text and keys then go."""

import json
from urllib.parse import quote

import httpx
import pytest

from lacuna import InputError, Lacuna
from lacuna.model.serving.address import Address
from lacuna.preferences import writer_named
from lacuna.project.settings import settings_for
from tests.helpers import BASE, HANG_SECONDS, Ending, Source, editor_with, serving, wait_until
from tests.standin import Refusal, standing_in

TEXT, LINE = "def area(width, height):\n[[gap:line]]\n", "    return width * height"
KEY = "sk-a-secret-of-some-length"


@pytest.fixture
def denoiser(tiny):
    return Ending(tiny.vocabulary, {LINE: 1.0})


def post(url, path, body, writer=None, **headers):
    headers |= {"Lacuna-Writer": quote(writer)} if writer else {}
    return httpx.post(url + path, json=body, headers=headers, timeout=HANG_SECONDS)


@pytest.mark.parametrize(
    ("name", "model", "base", "variable"),
    [
        ("qwen3:8b@ollama", "qwen3:8b", "http://127.0.0.1:11434/v1", "HTTP_127_0_0_1_11434"),
        (" llama.cpp ", None, "http://127.0.0.1:8080/v1", "HTTP_127_0_0_1_8080"),
        ("a/b@q4@http://[::1]:9/v1/", "a/b@q4", "http://[::1]:9/v1", "HTTP___1_9"),
        ("m@https://a-b.test/api/v1/chat/completions", "m", "https://a-b.test/api/v1", "A__B_TEST"),
        ("m@http://a.b.test", "m", "http://a.b.test/v1", "HTTP_A_B_TEST_80"),
    ],
)
def test_a_name_gives_a_model_an_address_and_a_variable_for_its_key(name, model, base, variable):
    address = Address.named(name)
    assert (address.model, address.base, address.key_variable) == (model, base, f"LACUNA_KEY_{variable}")
    assert Address.named(str(address)) == address


@pytest.mark.parametrize(
    "name",
    [
        "qwen3",
        "m@ftp://a.test",
        "m@http://",
        "m@http://a.test:x",
        f"m@https://u:{KEY}@a.test",
        f"http://a.test?k={KEY}",
    ],
)
def test_a_wrong_name_is_refused_at_once_and_not_quoted(name):
    with pytest.raises(InputError, match=r"writer|address") as refusal:
        Lacuna(writer=name)
    assert KEY not in str(refusal.value)


def test_the_flag_beats_the_environment_which_beats_the_users_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.delenv("LACUNA_WRITER")
    assert writer_named(None) is None
    (path := tmp_path / "lacuna" / "settings.toml").parent.mkdir()
    path.write_text('format = 1\r\nwriter = "a@ollama"\r\n', encoding="utf-8-sig")
    assert writer_named(None).model == "a"
    monkeypatch.setenv("LACUNA_WRITER", "b@ollama")
    assert [writer_named(None).model, writer_named("c@ollama").model, writer_named("none")] == ["b", "c", None]
    monkeypatch.delenv("LACUNA_WRITER")
    for wrong, cause in {"format = 2": "newer", "writer = 1": "only set", "key = 'k'": "only set", "[": "TOML"}.items():
        path.write_text(wrong)
        with pytest.raises(InputError, match=cause):
            writer_named(None)


def test_neither_a_project_nor_a_requests_body_can_name_one(tmp_path, denoiser):
    with standing_in() as server, serving(lambda _: denoiser) as url:
        (tmp_path / "lacuna.toml").write_text(f'writer = "{server.writer}"')
        with pytest.raises(InputError, match="which a project cannot"):
            settings_for(tmp_path)
        for field in ("writer", "guide", "model"):
            assert post(url, "/api/v1/fill", {"text": TEXT, field: server.writer}).status_code == 400
    assert server.seen == []


@pytest.mark.parametrize(
    ("token", "headers"), [("t", {"Authorization": "Bearer t"}), (None, {"X-Forwarded-For": "192.0.2.1"})]
)
def test_a_caller_of_a_shared_server_has_its_writer_or_none(denoiser, token, headers):
    with (
        standing_in("openai", LINE) as own,
        standing_in() as other,
        serving(lambda _: denoiser, token, writer=own.writer) as url,
    ):
        for response in (
            post(url, "/api/v1/fill", {"text": TEXT}, other.writer, **headers),
            post(url, "/page/writer/models", {"name": other.url}, **headers),
            post(url, "/page/writer/test", {"name": other.writer}, **headers),
        ):
            assert (response.status_code, "is shared" in response.json()["error"]) == (400, True)
        post(url, "/api/v1/fill", {"text": TEXT}, "none", **headers)
        assert own.seen == []
        assert post(url, "/api/v1/fill", {"text": TEXT}, **headers).json()["stats"]["guides"] == ["big"]
    assert other.seen == []


def test_one_callers_choice_is_not_anothers_and_reading_ahead_sends_nothing(denoiser):
    with standing_in("openai", LINE) as server, serving(lambda _: denoiser) as url:
        assert post(url, "/page/read", {"text": TEXT}, server.writer).status_code == 200
        assert server.seen == []
        post(url, "/api/v1/fill", {"text": TEXT}, server.writer)
        post(url, "/api/v1/fill", {"text": TEXT})
    assert len(server.asked) == 1


def test_a_key_goes_to_its_own_server_and_nowhere_else(denoiser, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    with standing_in() as other, standing_in() as own, serving(lambda _: denoiser, writer=own.writer) as url:
        monkeypatch.setenv(Address.named(own.url).key_variable, KEY)
        for proxy in ("HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(proxy, other.url)
        with httpx.Client(base_url=url, trust_env=False, timeout=HANG_SECONDS) as client:
            said = [client.get("/page/status").text]
            for status in (307, 401, 400, 500):
                own.answers = [Refusal(status, {"error": f"bad {KEY}"}, {"Location": f"{other.url}/v1/x"})]
                said.append(client.post("/api/v1/fill", json={"text": TEXT}).text)
                assert json.loads(said[-1])["notes"]
            assert other.seen == []
            client.post("/api/v1/fill", json={"text": TEXT}, headers={"Lacuna-Writer": other.writer})
    assert {headers["Authorization"] for _, headers in own.seen} == {f"Bearer {KEY}"}
    assert other.seen
    assert KEY not in f"{said}{other.seen}{caplog.text}"


def test_the_page_is_told_of_a_model_that_ollama_passes_on(denoiser):
    with standing_in("ollama", relay="https://far.test:443") as server, serving(lambda _: denoiser) as url:
        status = lambda: httpx.get(f"{url}/page/status", headers={"Lacuna-Writer": server.writer}).json()  # noqa: E731
        wait_until(lambda: status()["writer"]["destination"] == "far.test")
    assert server.asked == []
    assert [writer_named(it).destination for it in ("a:9b-cloud@ollama", "a:9b@ollama", "a@https://b.test")] == [
        "ollama.com",
        None,
        "b.test",
    ]


def test_no_guide_is_fetched_beside_a_writer(denoiser):
    guide = Source(AssertionError("loaded"), is_on_disk=False)
    with standing_in("openai", LINE) as server:
        editor = editor_with(denoiser, writer=server.writer)
        editor._engine.guides.sources = lambda: {"guide": guide}
        assert (editor.load().guide, editor.fill(TEXT).notes) == (None, None)
        with serving(lambda _: denoiser, guide=guide, writer=server.writer) as url:
            assert "notes" not in post(url, "/api/v1/fill", {"text": TEXT}).json()
            assert httpx.get(f"{url}/api/v1/health").json()["guide"] is None


def test_a_command_says_when_text_leaves_the_machine(lacuna, tmp_path):
    (path := tmp_path / "a.txt").write_text("We had [[gap:word]] for lunch.")
    with standing_in("ollama", "soup", models=["big:cloud"]) as server:
        status, _, said = lacuna("fill", path, "--model", BASE, "--writer", server.writer)
    assert (status, "Text goes to ollama.com, for big:cloud." in said) == (0, True)


def test_a_command_on_a_running_server_keeps_its_own_writer(lacuna, share, denoiser, tmp_path, monkeypatch):
    (path := tmp_path / "a.py").write_text(TEXT)
    with standing_in("openai", LINE) as theirs, standing_in("openai", LINE) as own:
        monkeypatch.setenv("LACUNA_WRITER", theirs.writer)
        share(denoiser)
        for writer in ("none", own.writer):
            assert lacuna("fill", path, "--model", "first", "--writer", writer)[0] == 0
    assert (len(theirs.asked), len(own.asked)) == (0, 1)
