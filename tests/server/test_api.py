import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import httpx
import pytest

from lacuna.errors import LacunaError
from lacuna.queueing import MOST_WAITING
from tests.helpers import HANG_SECONDS, Watched, serving, wait_until

REQUEST = {"text": "The [[gap]] sat down."}


def post(url, **arguments):
    return httpx.post(f"{url}/api/v1/fill", timeout=HANG_SECONDS, **arguments)


def health(url, **arguments):
    return httpx.get(f"{url}/api/v1/health", timeout=HANG_SECONDS, **arguments)


def events_of(response):
    messages = (message.split("\n") for message in response.text.strip().split("\n\n"))
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in messages]


def test_the_reply_has_the_documented_fields(url):
    reply = post(url, json=REQUEST).json()
    (edit,) = reply["edits"]
    assert set(reply) == {"text", "edits", "stats"}
    assert set(edit) == {"start", "end", "text", "score", "alternatives", "proposed"}
    assert set(edit["alternatives"][0]) == {"text", "score", "proposed"}
    assert set(reply["stats"]) == {"steps", "tokens", "seconds"}
    assert reply["text"] == f"The {edit['text']} sat down."


def test_a_stream_is_frames_and_then_the_same_reply(url):
    response = post(url, json={**REQUEST, "stream": True})
    *frames, (last, reply) = events_of(response)
    assert response.headers["content-type"].startswith("text/event-stream")
    assert ({name for name, _ in frames}, last) == ({"frame"}, "result")
    assert reply["edits"] == post(url, json=REQUEST).json()["edits"]
    assert [frame["step"] for _, frame in frames] == sorted(frame["step"] for _, frame in frames)
    assert {frame["phase"] for _, frame in frames} >= {"context", "lengths", "denoise", "done"}
    pieces = [piece for _, frame in frames for piece in frame["gaps"][0]["pieces"]]
    assert all(set(piece) >= {"text", "state", "p"} and 0 <= piece["p"] <= 1 for piece in pieces)
    assert {piece["state"] for piece in pieces if piece["text"]} >= {"noise", "settled"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b'{"text": "No marker.", "stream": true}', "no gap"),
        (b'{"text": "a [[gap]]", "language": "\\ud800"}', "language"),
    ],
)
def test_a_bad_request_gets_400_and_a_sentence(url, content, cause):
    response = post(url, content=content)
    assert response.status_code == 400
    assert cause in response.json()["error"]


def test_health_is_200_only_once_the_model_is_ready(tiny):
    may_finish = threading.Event()

    def load(report):
        report("Downloading", 0.5)
        may_finish.wait()
        return tiny

    with serving(load) as url:
        wait_until(lambda: health(url).json()["progress"] == 0.5)
        assert health(url).status_code == 503
        may_finish.set()
        assert post(url, json=REQUEST).status_code == 200
        assert health(url).status_code == 200


def test_a_failed_load_is_reported_and_tried_again(tiny):
    mended = threading.Event()

    def load(report):
        if not mended.is_set():
            raise LacunaError("The download broke.")
        return tiny

    with serving(load) as url:
        response = post(url, json=REQUEST)
        assert (response.status_code, response.json()) == (503, {"error": "The download broke."})
        assert events_of(post(url, json={**REQUEST, "stream": True})) == [("error", response.json())]
        assert health(url).json()["status"] == "failed"
        mended.set()
        assert post(url, json=REQUEST).status_code == 200


@pytest.mark.parametrize("stream", [True, False])
def test_a_client_that_leaves_stops_its_run(tiny, stream):
    watched = Watched(tiny)
    watched.may_step.clear()
    with serving(lambda report: watched) as url:
        with closing(HTTPConnection(url.removeprefix("http://"))) as client:
            client.request("POST", "/api/v1/fill", json.dumps({**REQUEST, "stream": stream}))
            wait_until(lambda: watched.is_held)
        wait_until(lambda: watched.interruptions == 1)
        assert watched.steps == 0
        watched.may_step.set()
        assert post(url, json=REQUEST).status_code == 200


def test_other_sites_and_file_routes_are_refused(url):
    assert health(url, headers={"Origin": url}).status_code != 403
    assert health(url, headers={"Host": "other.example"}).status_code == 403
    assert post(url, json=REQUEST, headers={"Origin": "http://other.example"}).status_code == 403
    assert httpx.get(f"{url}/gradio_api/file=README.md", timeout=HANG_SECONDS).status_code == 403


@pytest.mark.parametrize(
    ("job", "text", "result"),
    [
        ("fix", "def f(x)\n    return x\n", "def f(x):\n    return x\n"),
        ("docstrings", "def f():\n    pass\n", '"""'),
        ("proofread", "We went to the libary.", "library"),
        ("rewrite", "The old man walked slowly to the market.", "."),
    ],
)
def test_each_job_has_a_route(url, job, text, result):
    reply = httpx.post(f"{url}/api/v1/{job}", json={"text": text}, timeout=HANG_SECONDS).json()
    assert reply["text"] != text
    assert result in reply["text"]
    assert ("suggestions" in reply) == (job == "fix")


def test_the_description_covers_every_route_and_resolves(url):
    described = httpx.get(f"{url}/api/v1/openapi.json", timeout=HANG_SECONDS)
    names = {"fill", "fix", "docstrings", "proofread", "rewrite", "health"}
    assert set(described.json()["paths"]) == {f"/api/v1/{name}" for name in names}
    referred = set(re.findall(r"#/components/schemas/(\w+)", described.text))
    assert {"FillBody", "Reply"} <= referred <= set(described.json()["components"]["schemas"])


def test_a_full_queue_refuses_every_route_until_clients_leave(tiny):
    watched = Watched(tiny)
    watched.may_step.clear()
    with serving(lambda report: watched) as url, httpx.Client(base_url=url, timeout=HANG_SECONDS) as client:
        with ExitStack() as streams:
            for _ in range(MOST_WAITING + 1):
                stream = streams.enter_context(client.stream("POST", "/api/v1/fill", json={**REQUEST, "stream": True}))
                assert stream.status_code == 200
                wait_until(lambda: watched.is_held)
            for path, body in {
                "/api/v1/fill": REQUEST,
                "/infill": {"prompt": "a"},
                "/v1/completions": {"prompt": "a"},
            }.items():
                refusal = client.post(path, json=body)
                assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "5")
        wait_until(lambda: watched.interruptions)
        watched.may_step.set()
        wait_until(lambda: post(url, json=REQUEST).status_code == 200)


def test_clients_at_once_each_get_what_they_get_alone(tiny):
    requests = [{"text": f"Client {n} has [[gap]] today.", "seed": n} for n in range(8)]
    with serving(lambda report: tiny) as url, ThreadPoolExecutor(8) as pool:
        alone = [post(url, json=request).json()["edits"] for request in requests]
        assert len({edit["text"] for (edit,) in alone}) > 1
        assert list(pool.map(lambda request: post(url, json=request).json()["edits"], requests)) == alone


def test_only_the_operators_models_can_be_named(tiny, tiny_folder):
    other = Watched(tiny)
    with serving(lambda report: tiny, second=lambda report: other) as url:
        refusal = post(url, json={**REQUEST, "model": str(tiny_folder)})
        assert (refusal.status_code, other.reads) == (400, [])
        assert "first or second" in refusal.json()["error"]
        assert post(url, json={**REQUEST, "model": "second"}).status_code == 200
        assert (len(other.reads), health(url).json()["model"]) == (1, "second")


def test_a_token_guards_the_page_and_the_api(tiny):
    with (
        serving(lambda report: tiny, token="s3cret") as url,
        httpx.Client(base_url=url, timeout=HANG_SECONDS) as client,
    ):
        for path in ("/", "/?token=wrong", "/api/v1/health", "/v1/models", "/page/status"):
            assert client.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert post(url, json=REQUEST, headers={"Authorization": "Bearer s3cret"}).status_code == 200
        assert client.get("/?token=s3cret", follow_redirects=True).url.query == b""
        assert client.post("/api/v1/fill", json=REQUEST).status_code == 200


def test_a_crash_does_not_log_the_document(tiny, caplog):
    class Crashing(Watched):
        def prefill(self, frozen, live, interrupt):
            raise ValueError(tiny.vocabulary.decode(frozen[0]))

    with serving(lambda report: Crashing(tiny)) as url:
        response = post(url, json={"text": "My password is swordfish, and [[gap]]."})
    assert response.status_code == 500
    assert "ValueError" in caplog.text
    assert "swordfish" not in caplog.text + response.text


def test_a_stream_ends_with_an_error_when_the_server_stops(tiny):
    held = Watched(tiny)
    held.hold_after = 0
    with ThreadPoolExecutor() as pool:
        with serving(lambda report: held) as url:
            response = pool.submit(post, url, json={**REQUEST, "stream": True})
            wait_until(lambda: held.is_held)
        name, data = events_of(response.result())[-1]
    assert (name, "stopping" in data["error"]) == ("error", True)


@pytest.mark.parametrize(
    ("job", "fields", "name"),
    [
        ("proofread", {"selecton": {"start": 0, "end": 1}}, "selecton"),
        ("fix", {"test": "pytest"}, "test"),
        ("fill", {"gaps": [{"start": 0, "end": 1, "shap": "word"}]}, "gaps.0.shap"),
    ],
)
def test_an_unknown_field_is_refused_by_name(tiny, job, fields, name):
    with serving(lambda report: tiny) as url:
        response = httpx.post(f"{url}/api/v1/{job}", json={"text": "x = 1\n", **fields}, timeout=HANG_SECONDS)
    assert (response.status_code, f"'{name}' is not a field" in response.json()["error"]) == (400, True)


def test_a_rename_that_needs_no_model_does_not_wait_for_one(tiny):
    may_load = threading.Event()
    with serving(lambda report: may_load.wait(HANG_SECONDS) and tiny) as url:
        body = {"text": "def f(n):\n    return n\n", "instruction": "Rename n to count"}
        reply = httpx.post(f"{url}/api/v1/rewrite", json=body, timeout=HANG_SECONDS).json()
        assert (reply["text"], health(url).status_code) == ("def f(count):\n    return count\n", 503)
        may_load.set()
