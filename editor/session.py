"""The `Lacuna` class: the one way in for the page, the command, the routes and other programs."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from os import PathLike, environ, fspath
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, cast

from pydantic import ValidationError

from lacuna.engine import Engine
from lacuna.engine import Work as Work
from lacuna.errors import InputError
from lacuna.events import Frame, Reply, Status, reply_of
from lacuna.guide_slot import GuideSource
from lacuna.jobs import JOBS
from lacuna.jobs.context import Request
from lacuna.jobs.docstrings import DocstringsOptions
from lacuna.jobs.fill.options import FillOptions
from lacuna.jobs.fix import FixOptions
from lacuna.jobs.notebook import opened
from lacuna.jobs.options import Options, refusal
from lacuna.jobs.proofread import ProofreadOptions
from lacuna.jobs.rewrite import RewriteOptions
from lacuna.jobs.spec import JobSpec
from lacuna.model.loading.catalog import DEFAULT_MODEL, NO_GUIDE
from lacuna.preferences import writer_name, writer_named
from lacuna.queueing import Queue, in_passing_thread
from lacuna.queueing import Urgency as Urgency
from lacuna.sharing import Server
from lacuna.verify.local import LocalExamples
from lacuna.verify.verifier import FunctionVerifier, Test, Verifier

if TYPE_CHECKING:
    from lacuna.model.loading.choice import Choice

_Own = ParamSpec("_Own")


class _Checking(Options):
    test: Test | None = None
    examples: bool = False


class _FillArguments(FillOptions, _Checking): ...


class _FixArguments(FixOptions, _Checking): ...


class _RewriteArguments(RewriteOptions, _Checking): ...


def _method(job: str, options: Callable[_Own, Options]) -> "Callable[Concatenate[Lacuna, str, _Own], Reply]":
    """`run` for one job. Its options are named only so that a type checker knows them."""

    def method(self: "Lacuna", text: str, *none: _Own.args, **given: _Own.kwargs) -> Reply:
        return self.run(job, text, *none, **given)

    method.__name__, method.__doc__ = job, f"Runs the {job} job; see `run`."
    return cast("Callable[Concatenate[Lacuna, str, _Own], Reply]", method)


class Lacuna:
    """An editor with a denoiser, and a guide or a served `writer`. The first job loads them, unless `load` has."""

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        guide: str | PathLike[str] | None = None,
        writer: str | None = None,
        family: str | None = None,
        adapter: str | PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "auto",
        seed: int = 0,
        on_status: Callable[[Status], None] | None = None,
    ) -> None:
        name, self.seed, self.writer = fspath(model or DEFAULT_MODEL), seed, writer_named(writer)
        self._writer_name = str(self.writer.address) if self.writer else writer_name(writer)

        def choice() -> "Choice":
            # Late, because it imports torch, and help and mistakes should answer at once.
            from lacuna.model.loading.choice import choose

            return choose(name, family, device, precision, None if adapter is None else fspath(adapter))

        named = fspath(guide or environ.get("LACUNA_GUIDE", ""))

        def guides() -> dict[str, GuideSource]:
            if named == NO_GUIDE:
                return {}
            from lacuna.model.loading.guides import GuideChoice, usual_guides

            choice = self._choice()
            if named:
                return {named: GuideChoice(named, choice.options)}
            return dict(usual_guides(choice.hardware, choice.options))

        self._choice = cache(choice)
        self._engine = Engine({name: lambda report: self._choice().load(report)}, cache(guides), on_status)
        self._engine.guides.is_named, self._engine.expects_writer = named not in ("", NO_GUIDE), bool(self.writer)

    fill = _method("fill", _FillArguments)
    fix = _method("fix", _FixArguments)
    docstrings = _method("docstrings", DocstringsOptions)
    proofread = _method("proofread", ProofreadOptions)
    rewrite = _method("rewrite", _RewriteArguments)

    def run(self, job: str, text: str, **options: Any) -> Reply:
        """Takes what `stream` takes, and gives the reply alone."""
        return reply_of(self.stream(job, text, **options))

    def stream(
        self,
        job: str,
        text: str,
        *,
        filename: str | None = None,
        test: Test | Verifier | None = None,
        examples: bool = False,
        **options: Any,
    ) -> Iterator[Frame | Reply]:
        """Frames, and then the reply. Wrong input is refused at once; the job advances as it is iterated.

        `filename` helps to tell the language. Results are checked with `test`, or by running the text's own `examples`.
        """
        spec, body = self._options(job, text, options)
        text, body, restored = opened(text, body, filename)
        request = spec.request(text, body, filename=filename)
        if test is None and not examples:
            return restored(self._unaided_first(spec, request))
        if not spec.checked:
            raise InputError(f"'test' and 'examples' are for {', '.join(it.name for it in JOBS if it.checked)}.")
        if test is None:
            test = LocalExamples(text, request.language)
        elif examples or not (callable(test) or isinstance(test, Verifier)):
            raise InputError("'test' is a function from a text to whether it passes; give it or 'examples', not both.")
        verifier = test if isinstance(test, Verifier) else FunctionVerifier(test)
        return restored(spec.checked(request, verifier, self._events))

    def load(self) -> Status:
        """Loads the models now, after downloading them if need be, and does all that would slow their first job."""
        self._load_models()
        while self._engine.warm_a_little():
            pass
        return self._engine.status

    def close(self) -> None:
        """Frees the models' memory. A later job loads them again."""
        self._engine.guides.unload()
        self._engine.unload()

    def _load_models(self) -> None:
        self._engine.load()
        self._engine.guides.start(self._engine.guides.usual(bool(self.writer)))

    def _unaided_first(self, spec: JobSpec, request: Request) -> Iterator[Frame | Reply]:
        yield from [reply] if (reply := spec.unaided(request)) else self._events(request)

    def _events(self, request: Request) -> Iterator[Frame | Reply]:
        return self._engine.run(request.events, server=self.writer)

    def _options(self, job: str, text: str, options: dict[str, Any]) -> tuple[JobSpec, Options]:
        if not (spec := next((spec for spec in JOBS if spec.name == job), None)):
            raise InputError(f"There is no job called '{job}'; use {', '.join(spec.name for spec in JOBS)}.")
        if unknown := options.keys() - spec.options.model_fields.keys():
            raise InputError(f"'{job}' has no option '{min(unknown)}'; use {', '.join(spec.options.model_fields)}.")
        seed = self.seed if options.get("seed") is None else options["seed"]
        try:
            return spec, spec.body.model_validate(options | {"text": text, "seed": seed})
        except ValidationError as error:
            raise refusal(error.errors()[0], error.errors()[0]["loc"]) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class SharedLacuna(Lacuna):
    """What a server adds: several models, and a queue that runs while the `with` block does. Private."""

    def __init__(self, model: str | PathLike[str] | None = None, **arguments: Any) -> None:
        super().__init__(model, **arguments)
        self._choice = cache(partial(in_passing_thread, self._choice))

    @property
    def models(self) -> list[str]:
        return list(self._engine.loaders)

    @property
    def guides(self) -> list[str]:
        return list(self._engine.guides.sources())

    @property
    def status(self) -> Status:
        return self._engine.status

    @property
    def writer_name(self) -> str:
        return self._writer_name

    @property
    def keeps_guide(self) -> bool:
        """Beside a served model."""
        return self._engine.guides.is_named

    def expect_writer(self) -> None:
        self._engine.expects_writer = True

    def request(self, job: str, text: str, *, filename: str | None = None, **options: Any) -> Request:
        """A job that has been checked, for the queue."""
        spec, body = self._options(job, text, options)
        return spec.request(text, body, filename=filename)

    def work(self, job: str, text: str, *, filename: str | None = None, **options: Any) -> Work[Frame | Reply]:
        """The same, where the text may be a notebook."""
        spec, body = self._options(job, text, options)
        text, body, restored = opened(text, body, filename)
        request = spec.request(text, body, filename=filename)
        return lambda model: restored(request.events(model))

    def retry_guide(self) -> None:
        self._engine.guides.retry()

    def offer(self, models: Sequence[str]) -> None:
        """Each is looked up only when it is picked, so that a start needs no network for them."""
        choice = self._choice()
        self._engine.loaders |= {name: choice.loader_for(name) for name in models if name not in self.models}

    def __enter__(self) -> Self:
        self._queue = Queue(self._engine)
        self.submit, self.stop = self._queue.submit, self._queue.stop
        return self

    def close(self) -> None:
        self._queue.close()


class BorrowingLacuna(Lacuna):
    """Leaves its jobs to a running server that has the same models, if there is one. Private."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.server = Server.serving(arguments)

    def stream(self, job: str, text: str, **options: Any) -> Iterator[Frame | Reply]:
        events = super().stream(job, text, **options)  # which refuses wrong input, and runs nothing yet
        test, examples = (options.pop(name, None) for name in ("test", "examples"))
        if not self.server or examples or not isinstance(test, Verifier | None):
            return events
        body = {"seed": self.seed, **options, "text": text, "stream": True}
        return self.server.checked(job, body, test) if test else self._borrowed(self.server, job, body)

    def load(self) -> Status:
        """A command ends soon, and may never ask the larger guide, so its jobs ready only what they use."""
        self._load_models()
        return self._engine.status

    def _borrowed(self, server: Server, job: str, body: dict[str, Any]) -> Iterator[Frame | Reply]:
        yield from server.call(f"/api/v1/{job}", body).events()
