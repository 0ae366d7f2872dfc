"""The protocols of editor plug-ins."""

import httpx
import pytest
from openai import BadRequestError, OpenAI

from lacuna import Reply
from lacuna.jobs.fill.references import BUDGET_TOKENS
from lacuna.server.completion import cursor_in
from lacuna.session import SharedLacuna, Urgency
from tests.helpers import HANG_SECONDS, Watched, data_of, run, serving, wait_until

BEFORE, AFTER = "def add(a, b):\n    return ", "\n\nprint(add(1, 2))\n"
INFILL = {"input_prefix": "def add(a, b):\n", "prompt": "    return ", "input_suffix": AFTER, "id_slot": 0, "top_k": 40}


def infill(url, **fields):
    return httpx.post(f"{url}/infill", json=INFILL | fields, timeout=HANG_SECONDS)


@pytest.fixture
def client(url):
    return OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0, timeout=HANG_SECONDS)


def test_infill_fills_between_the_prompt_and_the_suffix(url):
    reply = infill(url, response_fields=["content", "timings/predicted_n"]).json()
    assert (reply["content"], reply["stop_type"], reply["timings/predicted_n"]) == ("a + b", "eos", 3)
    events = data_of(infill(url, stream=True))
    assert [(event["content"], event["stop"]) for event in events] == [("a + b", False), ("", True)]


@pytest.mark.parametrize(
    ("fields", "content", "ending"),
    [({"n_predict": 2}, "a +", "limit"), ({"n_predict": -1, "stop": ["b", "+"]}, "a ", "word")],
)
def test_infill_ends_where_it_is_told_to(url, fields, content, ending):
    reply = infill(url, **fields).json()
    assert (reply["content"], reply["stop_type"]) == (content, ending)


def test_a_warm_up_skips_the_model_and_other_files_reach_it(tiny):
    watched = Watched(tiny)
    with serving(lambda report: watched) as url:
        assert (infill(url, n_predict=0).json()["content"], watched.reads) == ("", [])
        infill(url, input_extra=[{"filename": "other.py", "text": "LIMIT = 3\n", "time": [1, 2]}])
    assert tiny.vocabulary.decode(watched.reads[0][0][0]).startswith("# other.py\nLIMIT = 3\n\ndef add(")


def test_a_long_prefix_does_not_crowd_out_the_chunks_nor_they_the_prefix(tiny):
    watched, chunks = Watched(tiny), [{"text": f"def other_{n}(value):\n    return {n}\n"} for n in range(300)]
    with serving(lambda report: watched) as url:
        for extra in ([], [*chunks, {"text": "def add_all(values):\n    pass\n"}]):
            infill(url, input_prefix="x = 1\n" * 900 + "def add(a, b):\n", input_extra=extra, n_predict=1)
    alone, beside = (read[0][0] for read in (watched.reads[0], watched.reads[-1]))
    assert "def add_all(values)" in tiny.vocabulary.decode(beside)
    assert beside[1 - len(alone) :] == alone[1:]
    assert len(beside) - len(alone) <= BUDGET_TOKENS


def test_the_fields_that_llama_vim_and_llama_vscode_read(url):
    paths = [f"timings/{phase}_{name}" for phase in ("prompt", "predicted") for name in ("n", "ms", "per_second")]
    reply = infill(url, response_fields=paths).json()
    assert all(reply[path] == reply["timings"][path.removeprefix("timings/")] > 0 for path in paths)
    assert 0 < reply["tokens_cached"] < reply["generation_settings"]["n_ctx"]
    assert infill(url, response_fields=["generation_settings/n_ctx", "a/b"]).json()["generation_settings/n_ctx"] > 0
    assert [httpx.get(f"{url}{path}").json() for path in ("/health", "/v1/health")] == [{"status": "ok"}] * 2


def test_completion_takes_each_form_of_prompt_that_is_text(url):
    def complete(prompt, path="/completion", **fields):
        return httpx.post(url + path, json={"prompt": prompt, "max_tokens": 1} | fields, timeout=HANG_SECONDS)

    both = [f"<PRE> {BEFORE} <SUF>{AFTER} <MID>", "<PRE> import  <SUF>\n\nprint(json.dumps([1, 2]))\n <MID>"]
    assert [(it["index"], it["content"]) for it in complete(both).json()] == [(0, "a"), (1, "json")]
    events = data_of(complete(both, stream=True))
    assert [(it["index"], it["content"]) for it in events] == [(0, "a"), (0, ""), (1, "json"), (1, "")]
    for prompt in (both[:1], {"prompt_string": both[0]}):
        assert complete(prompt, "/completions").json()["content"] == "a"
    for prompt, cause in [
        ([12, "a", 34], "token ids"),
        ({"prompt_string": "a", "multimodal_data": ["AA=="]}, "media"),
        ([], "0 prompts"),
        (["a"] * 17, "17 prompts"),
    ]:
        assert ((refused := complete(prompt)).status_code, cause in refused.text) == (400, True)


@pytest.mark.parametrize(
    "template",
    [
        "<fim_prefix>{}<fim_suffix>{}<fim_middle>",
        "<|fim_prefix|>{}<|fim_suffix|>{}<|fim_middle|>",
        "<PRE> {} <SUF>{} <MID>",
    ],
)
def test_continue_sends_both_sides_in_one_prompt(url, client, template):
    prompt = template.format("import ", "\n\nprint(json.dumps([1, 2]))\n")
    assert client.completions.create(model="any", prompt=prompt, max_tokens=1).choices[0].text == "json"
    body = {"prompt": prompt, "stream": True, "n_predict": 1, "stop": ["<fim_prefix>"]}
    assert data_of(httpx.post(f"{url}/completion", json=body, timeout=HANG_SECONDS))[0]["content"] == "json"


@pytest.mark.parametrize(
    ("prompt", "others"),
    [
        ("[SUFFIX]{after}[PREFIX]{before}", []),
        ("[SUFFIX]{after}[PREFIX]+++++ a.py \nA = 1\n\n+++++ b.py\n{before}", ["A = 1\n\n"]),
        ("<[fim-prefix]>{before}<[fim-suffix]>{after}<[fim-middle]>", []),
        ("<[fim-suffix]>{after}<[fim-prefix]>{before}<[fim-middle]>", []),
        ("<fim_suffix>{after}<fim_prefix>{before}<fim_middle>", []),
        ("<|user|>\n<|code_suffix|>{after}<|code_prefix|>{before}<|code_middle|><|assistant|>\n", []),
        ("<|repo_name|>a\n<|file_sep|>A = 1<|fim_prefix|>{before}<|fim_suffix|>{after}<|fim_middle|>", ["A = 1"]),
        ("<file_sep>A = 1<file_sep><fim_prefix>{before}<fim_suffix>{after}<fim_middle>", ["A = 1"]),
    ],
)
def test_a_template_gives_both_sides_and_the_other_files(prompt, others):
    cursor = cursor_in(prompt.format(before=BEFORE, after=AFTER), None, None)
    assert (cursor.before, cursor.after, [each["text"] for each in cursor.other_files]) == (BEFORE, AFTER, others)


def test_a_marker_is_text_in_a_prompt_that_is_no_template():
    for prompt, suffix in [
        ('a = "<fim_prefix>x<fim_suffix>"\nb = ', None),
        ('a = "[SUFFIX]x[PREFIX]"\nb = ', None),
        ("<fim_prefix>a<fim_suffix>b<fim_middle>", "\n"),
    ]:
        assert cursor_in(prompt, suffix, None).before == prompt


def test_a_completion_goes_between_two_steps_of_a_long_job(tiny):
    watched, ended = Watched(tiny), []
    watched.hold_after = 2
    editor = SharedLacuna("first")
    editor._engine.loaders["first"] = lambda report: watched
    with editor:
        for text, urgency in [
            ("A [[gap:40]].", Urgency.ASKED),
            ("B [[gap:1]].", Urgency.ASKED),
            ("C [[gap:1]].", Urgency.TYPING),
        ]:
            deliver = lambda event: isinstance(event, Reply) and ended.append(event.text)  # noqa: E731
            editor.submit(editor.request("fill", text).events, deliver, None, None, urgency)
            wait_until(lambda: not watched.may_step.is_set())
        watched.may_step.set()
        wait_until(lambda: len(ended) == 3)
    assert [text[0] for text in ended] == ["C", "B", "A"]
    assert ended[2] == run(tiny, "A [[gap:40]].")[1].text


def test_the_openai_client_completes_plain_and_streamed(client):
    (model,) = client.models.list().data
    reply = client.completions.create(model=model.id, prompt=BEFORE, suffix=AFTER, temperature=0)
    assert (reply.choices[0].text, reply.choices[0].finish_reason, reply.usage.completion_tokens) == (
        "a + b",
        "stop",
        3,
    )
    chunks = list(client.completions.create(model="any", prompt=[BEFORE], suffix=AFTER, max_tokens=1, stream=True))
    assert [(chunk.choices[0].text, chunk.choices[0].finish_reason) for chunk in chunks] == [
        ("a", None),
        ("", "length"),
    ]
    with pytest.raises(BadRequestError, match="one at a time"):
        client.completions.create(model="any", prompt=["a", "b"])


def test_the_fim_route_gives_the_text_as_a_delta_too(url):
    response = httpx.post(
        f"{url}/v1/fim/completions", json={"prompt": BEFORE, "suffix": AFTER, "stream": True}, timeout=HANG_SECONDS
    )
    assert "".join(event["choices"][0]["delta"]["content"] for event in data_of(response)) == "a + b"
    assert response.text.endswith("data: [DONE]\n\n")
