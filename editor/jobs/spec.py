"""What a job is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, get_type_hints

from pydantic import Field, create_model

from lacuna.errors import NothingToDoError
from lacuna.events import Events, Reply
from lacuna.jobs.context import Request
from lacuna.jobs.guard import Keeps
from lacuna.jobs.options import Options
from lacuna.languages.detection import language_of
from lacuna.text.document import checked_text
from lacuna.verify.verifier import Verifier


@dataclass(frozen=True)
class JobSpec:
    """Gives a job its command, its route and schema, its button, and its name in Python."""

    name: str
    options: type[Options]
    run: Callable[..., Events]  # takes a context and the options
    label: str  # of its button
    summary: str
    command: str = ""  # if not its name
    shortcut: str | None = None
    is_random: bool = True  # whether another seed gives another result
    suits: Literal["code", "prose"] | None = None  # the first job that suits a text is the page's main action
    keeps: Keeps = "syntax"
    # For a job that can try its ideas against the user's checks. Its last argument runs a request.
    checked: Callable[[Request, Verifier, Callable[[Request], Events]], Events] | None = None
    # Gives the reply where no model is needed for it, so that it need not wait for one.
    unaided: Callable[[Request], Reply | None] = lambda _: None

    @property
    def body(self) -> type[Options]:
        """The options, with the other fields of an HTTP request."""
        return _body_with(self.options)

    def request(self, text: str, options: Options, seed: int = 0, filename: str | None = None) -> Request:
        checked_text(text)
        language = language_of(text, options.language, filename)
        if language.is_data and not hasattr(options, "gaps"):
            raise NothingToDoError(
                "This is a data file, in which only a marked gap is changed; mark one, and use Fill."
            )
        options.check(text, language)
        params = options.sampling_params(seed)
        return Request(self.run, options, text, language, options.span_in(text), params, filename, self.keeps)


def job_spec(label: str, summary: str, **more: Any) -> Callable[[Callable[..., Events]], JobSpec]:
    """Makes a job of a function, under the function's name and with the type of its `options`."""
    return lambda run: JobSpec(run.__name__, get_type_hints(run)["options"], run, label, summary, **more)


@cache
def _body_with(options: type[Options]) -> type[Options]:
    return create_model(
        options.__name__.replace("Options", "Body"),
        __base__=options,
        text=str,
        filename=(str | None, Field(None, max_length=4096, description="The text's file, which is never read.")),
        model=(str | None, Field(None, description="One of the models that the server was started with.")),
        guide=(str | None, Field(None, description="One of the server's guides, or none.")),
        stream=(bool | None, Field(None, description="Send server-sent events: frames, then a result or an error.")),
    )
