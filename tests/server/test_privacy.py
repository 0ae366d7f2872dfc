"""One user's text never saves another any work, so the time of an answer says nothing of it."""

from collections import Counter
from contextvars import copy_context

import httpx
import pytest

from lacuna.languages.outline import outline_of
from lacuna.languages.python import PYTHON
from lacuna.model.privacy import OWNER
from lacuna.model.runtime.causal import CausalPasses
from lacuna.model.runtime.packed import Packed
from lacuna.sharing import Server
from lacuna.text.english import near_words
from tests.helpers import HANG_SECONDS, Source, Watched, editor_with, serving, wait_until
from tests.models.guides.test_causal import LONG, guide_from, network_of

TOKEN = "t" * 40
FIRST, SECOND = ({"Cookie": f"lacuna-cache={letter * 32}"} for letter in "ab")
SECRET, OTHER = ({"text": f"{lines}x = [[gap:line]]\n", "steps": 1} for lines in (LONG, LONG.upper()))
READ, FILL = "/page/read", "/api/v1/fill"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return Source(guide_from(network_of("llama"), tmp_path_factory.mktemp("guide")))


@pytest.fixture
def work(monkeypatch):
    """The tokens that each model has read, apart from those that it was asked about."""
    counts, prefill, run = Counter(), Packed.prefill, CausalPasses.run

    def counted_prefill(self, places, interrupt):
        counts["denoiser"] += len(places.tokens)
        return prefill(self, places, interrupt)

    def counted_run(self, rows, *others, predicts):
        counts["guide"] += 0 if predicts else len(rows)
        return run(self, rows, *others, predicts=predicts)

    monkeypatch.setattr(Packed, "prefill", counted_prefill)
    monkeypatch.setattr(CausalPasses, "run", counted_run)
    return counts


def post(url, path, body, headers):
    return httpx.post(url + path, json=body, headers=headers, timeout=HANG_SECONDS).raise_for_status()


@pytest.mark.parametrize(
    ("token", "path", "first", "second", "is_reused"),
    [
        (None, READ, FIRST, FIRST, True),
        (None, READ, *[{"Authorization": f"Bearer {TOKEN}"}] * 2, True),
        (None, READ, FIRST, SECOND, False),
        (None, FILL, FIRST, SECOND, False),
        (None, READ, {}, {}, False),
        (None, READ, *[{"Authorization": "Bearer sk-no-key-required"}] * 2, False),
        (TOKEN, READ, *[{"Authorization": f"Bearer {TOKEN}"}] * 2, False),
    ],
)
def test_what_was_read_serves_only_the_same_key(tiny, source, work, token, path, first, second, is_reused):
    def work_after(*requests):
        for request in requests:
            post(url, *request, first)
        work.clear()
        post(url, READ, SECRET, second)
        return +work

    with serving(lambda report: tiny, token, guide=source) as url:
        fresh = work_after((READ, OTHER))
        assert set(fresh) == {"denoiser", "guide"}
        assert work_after((READ, OTHER), (path, SECRET)) == ({} if is_reused else fresh)


def test_a_job_that_goes_between_the_steps_of_another_has_its_own_owner(tiny):
    watched, owners, editors = Watched(tiny), [], []
    watched.hold_after = 1

    def hear(event):
        # A job's place is told by whoever changes it.
        if not getattr(event, "ahead", None):
            owners.append(OWNER.get())

    def submit(owner, work, urgency):
        OWNER.set(owner)
        editors[0].submit(work, hear, None, None, urgency)

    with serving(lambda report: watched, told=editors.append):
        copy_context().run(submit, "first", editors[0].request("fill", "A [[gap:8]].").events, 1)
        wait_until(lambda: watched.is_held)
        copy_context().run(submit, "second", lambda model: iter([True]), 2)
        watched.may_step.set()
        wait_until(lambda: "second" in owners[:-1])
        assert (owners.count("second"), owners[0], owners[-1]) == (1, "first", "first")


def test_the_page_and_the_command_have_keys(share, tiny):
    watched, owners = Watched(tiny), []
    watched.prefill = lambda *given: owners.append(OWNER.get()) or tiny.prefill(*given)
    share(watched)
    server, body = Server.serving({"model": "first"}), {"text": "A [[gap:1]]."}
    with httpx.Client(base_url=server.url, timeout=HANG_SECONDS) as page:
        for _ in range(2):
            page.get("/page/status")
            page.post("/page/read", json=body)
            Server.serving({"model": "first"}).call("/page/read", body).json()
    assert owners[:2] == owners[2:] != owners[1::-1]


def test_what_was_made_of_a_sentence_is_recalled_only_for_its_owner(tiny):
    def read(owner):
        OWNER.set(owner)
        return list(engine.run(lambda model: model.memory.recalled("A secret.", (step for step in ["read"]))))

    engine = editor_with(tiny)._engine
    assert [copy_context().run(read, owner) for owner in "aba"] == [["read"], ["read"], []]


@pytest.mark.parametrize("kind", ["outline", "near words", "tokens"])
def test_what_is_cached_of_a_text_is_made_again_for_another_owner(tiny, kind):
    def made_for(owner):
        OWNER.set(owner)
        return makers[kind]()

    makers = {
        "outline": lambda: outline_of("x = 1\n", PYTHON),
        "near words": lambda: near_words("secrte"),
        "tokens": lambda: tiny.vocabulary.matching("secret.*"),
    }

    first, other, again = (copy_context().run(made_for, owner) for owner in "aba")
    assert first is again is not other
