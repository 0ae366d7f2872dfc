"""What jobs share when the user's checks are run: the words for a verdict, and the choice among alternatives."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

from lacuna.errors import NoneFoundError
from lacuna.events import Edit, Events, Frame, Reply
from lacuna.jobs.context import Request
from lacuna.jobs.holding import as_checked, with_edits
from lacuna.text.document import apply_edits
from lacuna.verify.verifier import Verdict, Verifier

_MOST_ALTERNATIVES = 30


def checked_edits(request: Request, verifier: Verifier, run: Callable[[Request], Events]) -> Events:
    """If the result fails, one edit's alternative may take its place."""
    before = verifier.check(request.text)
    reply = yield from frames_before_reply(run(request))
    if (verdict := verifier.check(reply.text)).blames_code:
        others = list(_with_alternatives(reply.edits))[:_MOST_ALTERNATIVES]
        texts = [apply_edits(request.text, edits) for edits in others]
        for edits, text, tried in zip(others, texts, verifier.screen(texts), strict=True):
            if tried.mends(verdict) and verifier.confirms(reply.text, verdict, text):
                reply, verdict = with_edits(reply, request.text, edits), tried
                break
    if verifier.is_required and not verdict.passes:
        raise NoneFoundError(
            f"Neither the result nor an alternative passes, so nothing was changed: {verdict.failure}."
        )
    if verdict.passes and verdict.checks:
        reply = with_edits(reply, request.text, list(map(as_checked, reply.edits)))
    yield with_verdict(reply, verdict, before, verifier)


def with_verdict(reply: Reply, verdict: Verdict, before: Verdict, verifier: Verifier) -> Reply:
    if verdict.obstacle or not verdict.checks:
        return with_note(reply, f"Not checked: {verdict.obstacle or verdict.failure}.")
    if verifier.is_required:
        return with_note(
            replace(reply, checks=verdict.since(before)), f"The test passes{' with this' * bool(reply.edits)}."
        )
    return with_note(replace(reply, checks=verdict.since(before)), verdict.account(before if reply.edits else None))


def with_note(reply: Reply, note: str) -> Reply:
    return replace(reply, notes=(note, *(reply.notes or ())))


def frames_before_reply(events: Events) -> Generator[Frame, None, Reply]:
    while isinstance(event := next(events), Frame):
        yield event
    return event


def _with_alternatives(edits: tuple[Edit, ...]) -> Iterator[tuple[Edit, ...]]:
    for at, edit in enumerate(edits):
        for other in edit.alternatives:
            rest = (edit.as_alternative, *(a for a in edit.alternatives if a is not other))
            chosen = Edit.offering(edit.start, edit.end, other, rest)
            yield (*edits[:at], chosen, *edits[at + 1 :])
