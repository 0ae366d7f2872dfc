import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager

import httpx
import pytest

from tests.helpers import HANG_SECONDS, data_of, serving
from tests.released import CODE, GAP, PROSE, TRACEBACK, outcome, places

TEXTS = {"fill": GAP, "fix": CODE, "docstrings": CODE, "proofread": PROSE, "rewrite": PROSE}
COMMON = "text language model seed temperature steps order stream"
FIELDS = {
    "fill": f"{COMMON} gaps marker words instruction",
    "fix": f"{COMMON} selection traceback",
    "docstrings": f"{COMMON} selection style",
    "proofread": f"{COMMON} selection",
    "rewrite": f"{COMMON} selection strength instruction",
}
SPAN = {"start": int, "end": int}
# A name stands for another shape, and a question mark for a field that is left out when it does not apply.
SHAPES = {
    "Reply": {"text": str, "edits": ["Edit"], "stats": "Stats", "notes?": [str]}
    | {"suggestions?": ["Suggestion"], "heat?": ["Heat"]},
    "Edit": SPAN | {"text": str, "score": float, "alternatives": ["Alternative"]},
    "Alternative": {"text": str, "score": float},
    "Stats": {"steps": int, "tokens": int, "seconds": float},
    "Suggestion": SPAN | {"text": str, "score": float},
    "Heat": SPAN | {"value": float},
    "Frame": {"step": int, "phase": str, "gaps": ["GapState"], "seconds": float, "tokens": int}
    | {"progress?": float, "heat?": ["Heat"]},
    "GapState": SPAN | {"pieces": ["Piece"]},
    "Piece": {"text": str, "state": str, "p": float, "step?": int, "runners_up?": ["Option"]},
    "Option": {"text": str, "p": float},
    "Error": {"error": str},
}
SHARED = "model stop stream seed temperature"
PLUG_INS = {
    "/infill": f"{SHARED} input_prefix input_suffix prompt input_extra n_predict response_fields",
    "/v1/completions": f"{SHARED} prompt suffix max_tokens",
    "/v1/fim/completions": f"{SHARED} prompt suffix max_tokens",
}
ROUTES = {f"/api/v1/{job}": fields for job, fields in FIELDS.items()} | PLUG_INS
FILL, BEFORE, AFTER = "/api/v1/fill", "def add(a, b):\n    return ", "\n"
BODY = {"prompt": BEFORE, "suffix": AFTER, "input_suffix": AFTER}  # each plug-in's route ignores the others' fields


def raw(path=FILL):
    body = BODY | {"n_predict": 0, "max_tokens": 0} if path in PLUG_INS else {"text": "A [[gap:1]]", "steps": 2}
    return json.dumps(body).encode()


def check(value, shape):
    shape = SHAPES[shape] if isinstance(shape, str) else shape
    if isinstance(shape, dict):
        for name, kind in shape.items():
            if not name.endswith("?") or name[:-1] in value:
                check(value[name.rstrip("?")], kind)
    elif isinstance(shape, list):
        assert type(value) is list
        for item in value:
            check(item, shape[0])
    else:
        assert type(value) in ((int, float) if shape is float else (shape,))


def refusal(response, status=400):
    """The message, from the shape that the route's protocol gives it."""
    assert (response.status_code, response.headers["content-type"]) == (status, "application/json")
    assert ("retry-after" in response.headers) == (status == 503)
    error = response.json()["error"]
    if response.url.path in PLUG_INS and status not in (401, 403):
        assert (error["code"], error["type"]) == (status, "invalid_request_error" if status == 400 else "server_error")
        error = error["message"]
    check(error, str)
    return error


def events(response):
    assert (response.status_code, response.headers["content-type"].split(";")[0]) == (200, "text/event-stream")
    return re.findall(r"(?m)^event: (\w+)$", response.text), data_of(response)


def post(client, route, **fields):
    """With Python's JSON, which can spell NaN and lone surrogates."""
    body = (BODY if route in PLUG_INS else {"text": TEXTS.get(route, GAP), "steps": 2}) | fields
    path = f"/api/v1/{route}" if route in TEXTS else route
    return client.post(path, content=json.dumps(body), headers={"Content-Type": "application/json"})


@contextmanager
def client_of(load, **options):
    fresh = httpx.Limits(max_keepalive_connections=0)
    with serving(load, **options) as url, httpx.Client(base_url=url, timeout=None, limits=fresh) as client:
        yield client


@pytest.fixture(scope="module")
def client(tiny, base):
    with client_of(lambda report: tiny, base=lambda report: base) as client:
        yield client


@pytest.mark.parametrize("job", TEXTS)
def test_a_reply_and_its_stream(client, job):
    reply = post(client, job).json()
    check(reply, "Reply")
    assert places(reply)
    assert ("suggestions" in reply, "heat" in reply, reply.get("notes") != []) == (job == "fix", job == "fix", True)
    text = TEXTS[job]
    for edit in reversed(reply["edits"]):
        text = text[: edit["start"]] + edit["text"] + text[edit["end"] :]
    assert text == reply["text"]
    nulls = dict.fromkeys(set(FIELDS[job].split()) - {"text", "steps", "stream"})
    response = post(client, job, **nulls, stream=True)
    names, (*frames, result) = events(response)
    assert re.search("no-store|no-cache", response.headers["cache-control"])
    assert (names, outcome(result)) == (["frame"] * len(frames) + ["result"], outcome(reply))
    check(frames, ["Frame"])
    assert any("heat" in frame for frame in frames) == (job == "fix")
    assert any("progress" in frame for frame in frames) or job == "fill"


def test_frames_show_a_fill_settling(client):
    *frames, reply = data_of(post(client, "fill", text="🙂 The [[gap]] sat.", stream=True, steps=None))
    assert {frame["phase"] for frame in frames} >= {"context", "lengths", "denoise", "done"}
    pieces = [piece for frame in frames for gap in frame["gaps"] for piece in gap["pieces"]]
    assert {piece["state"] for piece in pieces} - {"remasked"} == {"noise", "settled"}
    assert any(piece.get("runners_up") and "step" in piece for piece in pieces)
    assert not any("step" in piece for piece in pieces if piece["state"] == "noise")
    (gap,), (edit,) = frames[-1]["gaps"], reply["edits"]
    assert (gap["start"], gap["end"]) == (edit["start"], edit["end"]) == (6, 13)
    assert "".join(piece["text"] for piece in gap["pieces"]) == edit["text"]
    assert edit["alternatives"]
    assert "notes" not in reply


@pytest.mark.parametrize(
    ("job", "fields", "change"),
    [
        ("fill", {}, {"seed": 5}),
        ("fill", {"seed": 5}, {"temperature": 0}),
        ("fill", {}, {"steps": 1}),
        ("fill", {"order": "confidence"}, {"order": "left-to-right"}),
        ("rewrite", {}, {"strength": 1}),
        ("fill", {}, {"model": "base"}),
        ("fill", {"model": "base"}, {"instruction": "A story about a dog"}),
        ("rewrite", {"model": "base", "text": "The old cat sat down."}, {"instruction": "A story about a dog"}),
    ],
    ids=str,
)
def test_a_field_changes_the_outcome(client, job, fields, change):
    assert outcome(post(client, job, **fields).json()) != outcome(post(client, job, **fields | change).json())


def gap(**fields):
    return {"gaps": [{"start": 0, "end": 3, **fields}]}


@pytest.mark.parametrize(
    ("job", "fields", "pattern"),
    [
        ("fill", gap(shape=None, words=None, pieces=None), r"\A(?!The ).+ \[\[gap:3\]\]"),
        ("fill", gap(shape="word"), r"\A\S+ \[\["),
        ("fill", gap(shape=24), r"\A[^\[]{24}"),
        ("fill", gap(shape="sentence", words=["purple", "otter"]), r"purple.*otter"),
        ("fill", gap(pieces=["One", None, " was", None, "."]), r"\AOne.+ was.+\. \[\["),
        ("fill", {"text": "The <FILL:2> saw [[gap]].", "marker": "<FILL>"}, r"\AThe [^<]+ saw \[\[gap\]\]"),
        ("fill", {"text": "The [[gap]] sat.", "words": ["purple", "sea otter"]}, r"purple.*sea otter"),
        ("fill", {"text": "[[gap:paragraph]] [[gap:line]] [[gap:block]]", "steps": 1}, r"\A(?!(?s:.*)\[\[gap)"),
        ("docstrings", {"style": "numpy", "text": "def one(a):\n    pass\n"}, r"Parameters\n +-----"),
    ],
    ids=str,
)
def test_a_field_shapes_the_text(client, job, fields, pattern):
    assert re.search(pattern, post(client, job, **fields).json()["text"])


@pytest.mark.parametrize(("job", "field"), [*((job, "selection") for job in list(TEXTS)[1:]), ("fix", "traceback")])
def test_a_field_narrows_the_work(client, url, job, field):
    # Random weights are sure of no slip.
    client = httpx.Client(base_url=url, timeout=HANG_SECONDS) if job == "proofread" else client
    start = re.search("def half|The old", TEXTS[job]).start()
    value = {"start": start, "end": len(TEXTS[job])} if field == "selection" else TRACEBACK
    assert min(places(post(client, job, **{field: value}).json())) >= start


@pytest.mark.parametrize("path", ROUTES)
def test_every_field_is_checked_by_name(client, path):
    for field in ROUTES[path].split():
        assert field in refusal(post(client, path, **{field: {"start": "0"}}))


@pytest.mark.parametrize("job", ["fix", "docstrings"])
def test_language_replaces_detection(client, job):
    assert "prose" in refusal(post(client, job, language="prose"))


WRONG = {
    "text": [None, 1, "", "\ud800 [[gap]]", "a" * (2**21 + 1)],
    "seed": ["1", 1.0, True, -1, 2**63],
    "temperature": ["1", 2.1, -0.1, float("nan"), float("inf")],
    "steps": ["1", 0, 257],
    "stream": ["true", 1],
    "order": ["random", "\ud800"],
    "language": ["klingon", "\ud800"],
    "model": ["other"],
    "instruction": ["a" * 2001, "\ud800"],
    "words": ["a,b", ["a"] * 9, ["a" * 41]],
    "gaps": [[], [{"start": 0}], gap(end=99)["gaps"], gap(shape=1025)["gaps"], gap()["gaps"] * 2],
}
CAUSES = {"text": "text|document", "gaps": "gap|token", "language": "language|klingon"}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("field", WRONG)
def test_a_wrong_value_is_400_even_for_a_stream(client, field, stream):
    for value in WRONG[field]:
        message = refusal(post(client, "fill", **{"stream": stream, field: value}))
        assert re.search(CAUSES.get(field, field), message), ascii(value)[:80]


@pytest.mark.parametrize("path", [FILL, *PLUG_INS])
def test_a_body_is_json_whatever_its_content_type(client, path):
    for kind in (None, "application/x-www-form-urlencoded", "text/plain", "application/json; charset=utf-8"):
        assert (
            client.post(path, content=raw(path), headers={"Content-Type": kind} if kind else {}).status_code == 200
        ), kind
    assert client.post(path, content=b"\xef\xbb\xbf" + raw(path)).status_code == 200


@pytest.mark.parametrize("path", ROUTES)
def test_a_body_that_is_no_json_object_is_400(client, path):
    for content in (b"", b"null", b"[]", b'"text"', b"1", b"{", b"text=a", b'{"text": "\xff"}', b"[" * 100_000):
        for headers in ({}, {"Content-Type": "application/json"}):
            assert "JSON" in refusal(client.post(path, content=content, headers=headers)), content[:20]
    if path != "/infill":
        assert ("prompt" if path in PLUG_INS else "text") in refusal(client.post(path, json={}))


@pytest.mark.parametrize("send", [bytes, lambda content: iter([content])], ids=["with a length", "chunked"])
@pytest.mark.parametrize("path", [FILL, "/infill"])
def test_the_size_of_a_body_is_limited(client, path, send):
    assert client.post(path, content=send(raw(path).ljust(12 * 2**21))).status_code == 200
    assert re.search("large|at most", refusal(client.post(path, content=send(raw(path).ljust(13 * 2**21 + 1)))))


def text_of(response):
    reply = response.json()
    return reply["content"] if "content" in reply else reply["choices"][0]["text"]


@pytest.fixture(scope="module")
def whole(client):
    return text_of(post(client, "/infill"))


@pytest.mark.parametrize("path", PLUG_INS)
def test_a_completion_follows_its_fields(client, whole, path):
    nulls = dict.fromkeys(set(PLUG_INS[path].split()) - {"input_prefix", *BODY})
    assert text_of(post(client, path, **nulls)) == whole
    stop = whole[2:] if path == "/infill" else ["\0", whole[2:]]
    assert text_of(post(client, path, stop=stop, seed=-1, model="any")) == whole[: whole.index(whole[2:])]
    assert text_of(post(client, path, n_predict=0, max_tokens=0)) == ""
    assert "surrogate" in refusal(post(client, path, prompt="\ud800"))
    assert "temperature" in refusal(post(client, path, temperature=float("nan")))
    assert "seed" in refusal(post(client, path, seed="1"))


def test_a_completion_varies_with_its_seed_and_temperature(client, whole):
    texts = {text_of(post(client, "/v1/completions", seed=seed, temperature=9)) for seed in (None, 5)}
    assert len({whole, *texts}) == 3


@pytest.fixture
def real(url):
    with httpx.Client(base_url=url, timeout=None) as client:
        yield client


def test_llama_cpp_replies(real):
    fields = {"input_prefix": BEFORE[:9], "prompt": BEFORE[9:], "n_predict": -1}
    reply = post(real, "/infill", **fields, response_fields=["timings/predicted_n"]).json()
    check(reply, {"tokens_predicted": int, "tokens_evaluated": int, "timings/predicted_n": int})
    check(reply["timings"], {"predicted_n": int, "predicted_ms": float, "predicted_per_second": float})
    assert reply.items() >= {"index": 0, "model": "first", "stop": True, "stop_type": "eos"}.items()
    assert reply["content"].replace(" ", "") == "a+b"
    more = post(real, "/infill", input_extra=[{"filename": "a.py", "text": "import os"}], n_predict=1).json()
    assert (more["content"], more["stop_type"], more["tokens_predicted"]) == ("a", "limit", 1)
    assert more["tokens_evaluated"] > reply["tokens_evaluated"]
    first, last = events(post(real, "/infill", input_suffix="\n\nadd(1, 2)\n", stop="+", stream=True))[1]
    assert (first["content"].strip(), first["stop"]) == ("a", False)
    assert last.items() >= {"content": "", "stop": True, "stop_type": "word", "stopping_word": "+"}.items()
    assert last["tokens_evaluated"] > reply["tokens_evaluated"]


def test_openai_replies(real):
    reply = post(real, "/v1/completions", prompt=[BEFORE], max_tokens=1).json()
    check(reply, {"id": str, "created": int})
    assert (reply["object"], reply["model"]) == ("text_completion", "first")
    message, usage = {"role": "assistant", "content": "a"}, reply["usage"]
    choice = {"index": 0, "text": "a", "delta": message, "message": message, "logprobs": None}
    assert reply["choices"][0].items() >= (choice | {"finish_reason": "length"}).items()
    assert (usage["completion_tokens"], usage["total_tokens"]) == (1, usage["prompt_tokens"] + 1)
    response = post(real, "/v1/completions", suffix="\n\nadd(1, 2)\n", stream=True)
    names, (first, last) = events(response)
    assert (names, first["choices"][0]["finish_reason"], last["choices"][0]["finish_reason"]) == ([], None, "stop")
    assert first["choices"][0]["text"]
    assert last["usage"]["prompt_tokens"] > usage["prompt_tokens"]
    assert response.text.endswith("data: [DONE]\n\n")
    assert "prompt" in refusal(post(real, "/v1/completions", prompt=["a", "b"]))


def test_the_list_of_models(client):
    listed = client.get("/v1/models").json()
    check(listed["data"], [{"created": int, "owned_by": str}])
    assert listed["object"] == "list"
    assert [(model["id"], model["object"]) for model in listed["data"]] == [("first", "model"), ("base", "model")]


def test_health_and_the_queue_during_and_after_a_load(tiny):
    reported, may_finish = threading.Event(), threading.Event()

    def load(report):
        report("Downloading", 0.5)
        reported.set()
        may_finish.wait()
        return tiny

    with client_of(load) as client, ThreadPoolExecutor(33) as pool:
        try:
            reported.wait()
            loading = client.get("/api/v1/health")
            sent = [pool.submit(post, client, "fill", text="A [[gap:1]]", stream=True) for _ in range(33)]
            refusal(next(as_completed(sent, timeout=600)).result(), 503)
        finally:
            may_finish.set()
        assert sorted(request.result().status_code for request in sent) == [200] * 32 + [503]
        ready = client.get("/api/v1/health")
    assert (loading.status_code, ready.status_code) == (503, 200)
    status = {"status": "loading", "model": "first", "message": "Downloading", "progress": 0.5}
    assert loading.json().items() >= (status | {"follows_instructions": None, "run_with_real_weights": None}).items()
    assert ready.json().items() >= {"status": "ready", "progress": None, "follows_instructions": False}.items()
    check(ready.json(), {"model": str, "message": str, "run_with_real_weights": bool})


def test_a_failed_load_is_503_and_a_failed_run_500(tiny):
    stage = "cannot load"

    class Fragile:
        def __getattr__(self, name):
            if stage == "cannot run":
                raise RuntimeError
            return getattr(tiny, name)

    def load(report):
        if stage == "cannot load":
            raise RuntimeError
        return Fragile()

    def check_failure(status):
        for path in (FILL, *PLUG_INS):
            refusal(post(client, path), status)
        names, data = events(post(client, FILL, stream=True))
        assert names == ["error"]
        check(data, ["Error"])

    with client_of(load) as client:
        check_failure(503)
        health = client.get("/api/v1/health")
        assert (health.status_code, health.json()["status"]) == (503, "failed")
        stage = "works"
        assert client.post(FILL, content=raw()).status_code == 200
        stage = "cannot run"
        check_failure(500)


def test_the_token_and_other_sites(tiny):
    with client_of(lambda report: tiny, token="secret") as client:
        for path in ROUTES:
            response = client.post(path, content=raw(path), headers={"Authorization": "Bearer wrong"})
            assert ("token" in refusal(response, 401), response.headers["www-authenticate"]) == (True, "Bearer")
        assert client.post(FILL, content=raw(), headers={"Authorization": "Bearer secret"}).status_code == 200
        assert client.get("/?token=secret").status_code == 303
        assert "text/html" in client.get("/").headers["content-type"]
        assert client.post(FILL, content=raw()).status_code == 200
        for header, value in (("Host", "other.example"), ("Origin", "http://other.example")):
            assert header in refusal(client.post(FILL, content=raw(), headers={header: value}), 403)


def test_the_openapi_document_describes_each_route_s_fields(client):
    document = client.get("/api/v1/openapi.json").json()

    def fields_of(part):
        name = part["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        return document["components"]["schemas"][name]["properties"].keys()

    assert document["openapi"].startswith("3.")
    for job, fields in FIELDS.items():
        operation = document["paths"][f"/api/v1/{job}"]["post"]
        responses = operation["responses"]
        assert fields_of(operation["requestBody"]) >= set(fields.split())
        assert fields_of(responses["200"]) >= {name.rstrip("?") for name in SHAPES["Reply"]}
        assert all("error" in fields_of(responses[code]) for code in ("400", "401", "403", "500", "503"))
        assert ("text/event-stream" in responses["200"]["content"], "422" in responses) == (True, False)
    health = document["paths"]["/api/v1/health"]["get"]["responses"]
    assert all(fields_of(health[code]) >= {"status", "model", "message", "progress"} for code in ("200", "503"))
