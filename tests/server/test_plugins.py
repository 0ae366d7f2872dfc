"""The protocols of editor plug-ins."""

import httpx
import pytest
from openai import BadRequestError, OpenAI

from tests.helpers import HANG_SECONDS, Watched, data_of, serving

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
    assert tiny.vocabulary.decode(watched.reads[0][0][0]).startswith("LIMIT = 3\n\ndef add(")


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
