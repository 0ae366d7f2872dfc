import json
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import torch

from lacuna import Lacuna
from lacuna.model.calibration import calibration_for
from lacuna.model.denoiser import Chat, Denoiser, Prediction
from lacuna.model.loading.catalog import SHIPPED_DENOISER
from lacuna.model.types import SLOTS, GapTokens
from lacuna.server.address import listen, url_of
from lacuna.server.app import build_server
from lacuna.session import SharedLacuna

ROOT = Path(__file__).parents[1]
HANG_SECONDS = 180  # the only limit on time: it ends a hang, and no slow machine comes near it
BASE = "answerdotai/ModernBERT-base"
GUIDE = "HuggingFaceTB/SmolLM2-135M-Instruct"


def quietly(message, progress):
    pass


def go_on():
    pass


def editor_with(denoiser, guide=None, writer=None):
    editor = Lacuna("first", writer=writer)
    editor._engine.guides.sources = lambda: {"guide": Source(guide)} if guide else {}
    editor._engine.loaders["first"] = lambda report: denoiser
    return editor


def run(denoiser, text, job="fill", guide=None, **fields):
    """The frames and the reply."""
    *frames, reply = editor_with(denoiser, guide).stream(job, text, **fields)
    return frames, reply


def fill_of(denoiser, text, **fields):
    (edit,) = run(denoiser, text, **fields)[1].edits
    return edit.text


def gap_over(text, part):
    return {"start": text.index(part), "end": text.index(part) + len(part)}


def data_of(response):
    """The JSON of each server-sent event."""
    return [json.loads(line[6:]) for line in response.text.splitlines() if line.startswith("data: {")]


def wait_until(condition):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)


@contextmanager
def serving(load, token=None, port=0, guide=None, told=lambda editor: None, writer=None, **others):
    told(editor := SharedLacuna("first", writer=writer))
    editor._engine.guides.sources = lambda: {"guide": guide} if guide else {}
    editor._engine.loaders.update(first=load, **others)
    with listen("127.0.0.1", port) as listener, editor:
        address = url_of(listener)
        server = build_server(editor, listener, token=token)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield address
        finally:
            server.should_exit = True
            thread.join()


class Watched(Denoiser):
    """A denoiser that records what another is given, and can hold it between steps."""

    def __init__(self, denoiser):
        self._denoiser = denoiser
        self.vocabulary, self.window = denoiser.vocabulary, denoiser.window
        self.chat, self.has_masks, self.length_head = denoiser.chat, denoiser.has_masks, denoiser.length_head
        self.doubts_what_it_sees, self.gap_tokens = denoiser.doubts_what_it_sees, denoiser.gap_tokens
        self.reads = []
        self.queries = []
        self.steps = 0
        self.interruptions = 0
        self.may_step = threading.Event()
        self.may_step.set()
        self.hold_after = None
        self.is_held = False

    def prefill(self, frozen, live, interrupt):
        self.reads.append((frozen, live))
        context = self._denoiser.prefill(frozen, live, interrupt)
        return SimpleNamespace(predict=partial(self._predict, context, interrupt))

    def _predict(self, context, interrupt, queries):
        if self.steps == self.hold_after:
            self.may_step.clear()
        while not self.may_step.wait(0.01):
            self.is_held = True
            try:
                interrupt()
            except Exception:
                self.interruptions += 1
                raise
        self.steps += 1
        self.queries += queries
        return context.predict(queries)


def with_constants(denoiser, part, **constants):
    watched, usual = Watched(denoiser), denoiser.calibration
    watched.calibration = replace(usual, **{part: {**getattr(usual, part), **constants}})
    return watched


def eager(denoiser):
    """Applies its best repair, which without a guide it seldom dares to."""
    return with_constants(denoiser, "fix", threshold=0.0)


class Scripted(Denoiser):
    """A denoiser whose beliefs are `script(texts of the live tokens, row)`, as {token text: probability}."""

    window = 64

    def __init__(self, vocabulary, script):
        self.vocabulary = vocabulary
        self._script = script

    def prefill(self, frozen, live, interrupt):
        return self

    def predict(self, queries):
        return [Prediction(torch.stack([self._logits(query, row) for row in query.rows])) for query in queries]

    def _logits(self, query, row):
        texts = [self.vocabulary.texts[token] for span in query.spans for token in span]
        beliefs = self._script(texts, row)
        size = len(self.vocabulary.texts)
        probabilities = torch.full((size,), (1.0001 - sum(beliefs.values())) / size)
        for text, probability in beliefs.items():
            (token,) = self.vocabulary.encode(text)
            probabilities[token] = probability
        return probabilities.log()


GAP_TOKENS = GapTokens(50285, dict(zip(SLOTS, range(50286, 50293), strict=True)))


class Ending(Denoiser):
    """A denoiser that ends a gap by itself, and believes in these answers with these probabilities, for each gap.

    It predicts each slot from the answers that agree with what has settled, as a perfectly trained one would.
    """

    window = 64
    gap_tokens = GAP_TOKENS
    calibration = calibration_for(SHIPPED_DENOISER, ends_gaps=True)

    def __init__(self, vocabulary, *answers):
        self.vocabulary = vocabulary
        self._answers = [{vocabulary.encode(text): p for text, p in own.items()} for own in answers]

    def prefill(self, frozen, live, interrupt):
        self._before = frozen[0]
        return self

    def predict(self, queries):
        return [Prediction(self._logits(query)) for query in queries]

    def _logits(self, query):
        tables = []
        for span, answers in zip(query.spans, self._answers, strict=True):
            table = torch.full((len(span), len(self.vocabulary.texts)), 1e-12)
            for tokens, p in answers.items():
                # An answer goes on from what an earlier canvas has written of it.
                done = max(n for n in range(len(tokens) + 1) if not n or self._before[-n:] == tokens[:n])
                slots = (tokens[done * (done > 8) :] + (GAP_TOKENS.end,) * len(span))[: len(span)]
                if all(own == it or own in GAP_TOKENS.masks.values() for own, it in zip(span, slots, strict=True)):
                    table[range(len(span)), slots] += p
            tables.append(table)
        return torch.cat(tables)[list(query.rows)].log()


class Answering(Denoiser):
    """Gives this answer to any instruction, half-sure of each token."""

    window = 64

    def __init__(self, vocabulary, answer):
        self.vocabulary = vocabulary
        self.chat = Chat(vocabulary.begin, vocabulary.end, frozenset(vocabulary.end), longest=400)
        self._answer = vocabulary.encode(answer) + vocabulary.end * 32

    def prefill(self, frozen, live, interrupt):
        self._written = frozen[0][::-1].index(*self.vocabulary.end)
        return self

    def predict(self, queries):
        (query,) = queries
        logits = torch.zeros(len(query.rows), len(self.vocabulary.texts))
        logits[range(len(query.rows)), [self._answer[self._written + row] for row in query.rows]] = 11.0
        return [Prediction(logits)]


class Source:
    """Where a guide comes from. Its download lasts until `may_finish` is set."""

    def __init__(self, guide, is_on_disk=True):
        self._guide, self.is_on_disk = guide, is_on_disk
        self.may_finish = threading.Event()

    def download(self, report):
        report("Downloading the guide", 0.25)
        assert self.may_finish.wait(HANG_SECONDS)

    def load(self, report, exclusively):
        if isinstance(self._guide, Exception):
            raise self._guide
        return self._guide
