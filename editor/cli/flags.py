"""The flags that commands share, and those that a job's options become."""

import re
from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any, Literal, get_args, get_type_hints

from typer import BadParameter, Option

from lacuna.events import Kind
from lacuna.jobs.spec import JobSpec
from lacuna.languages.detection import language_named
from lacuna.model.loading.catalog import DEFAULT_GUIDE, DEFAULT_MODEL, PRECISIONS

Flag = tuple[Any, Any]  # a parameter's annotation for Typer, and its default
Flags = Mapping[str, Flag]


def flag(kind: Any, default: Any, metavar: str | None, meaning: str | None, *names: str, **more: Any) -> Flag:
    return Annotated[kind, Option(*names, metavar=metavar, help=meaning, **more)], default


def with_flags(command: Callable[..., int | None], flags: Flags) -> Callable[..., int | None]:
    """Typer reads a signature, so the flags take the place of the command's `**` parameter there."""
    own = [each for each in signature(command).parameters.values() if each.kind is not Parameter.VAR_KEYWORD]
    added = [Parameter(name, Parameter.KEYWORD_ONLY, annotation=it[0], default=it[1]) for name, it in flags.items()]
    twin = wraps(command)(lambda **given: command(**given))
    twin.__signature__ = signature(command).replace(parameters=own + added)  # type: ignore[attr-defined]
    return twin


def between(low: float, high: float) -> Callable[[str], float]:
    def parse(word: str) -> float:
        if not low < float(word) < high:
            raise BadParameter(f"'{word}' is not a number between {low:g} and {high:g}")
        return float(word)

    return parse


def _lines(word: str) -> range:
    found = re.fullmatch(r"([1-9][0-9]{0,8})(?:[-:,]([1-9][0-9]{0,8}))?", word)
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise BadParameter(f"'{word}' is not a line or a range of lines, such as 12 or 12-30")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _language(word: str) -> str:
    return (language := language_named(word)).markup or language.name


def _kinds(word: str) -> list[str]:
    if unknown := set(kinds := _words(word)) - set(get_args(Kind)):
        raise BadParameter(f"'{min(unknown)[:40]}' is not one of {', '.join(get_args(Kind))}")
    return kinds


def _words(word: str) -> list[str]:
    return [" ".join(part.split()) for part in word.split(",") if part.strip()]


# The arguments of `Lacuna`.
MODEL_FLAGS: Flags = {
    "model": flag(str | None, None, "NAME|FOLDER", f"A checkpoint; {DEFAULT_MODEL} by default.", "--model"),
    "guide": flag(str | None, None, "NAME|FOLDER|none", f"A causal model; {DEFAULT_GUIDE} by default.", "--guide"),
    "writer": flag(
        str | None, None, "MODEL@SERVER|none", "A model on your own server, as in qwen3:8b@ollama.", "--writer"
    ),
    "family": flag(str | None, None, "NAME", "The kind of checkpoint, where its config does not say.", "--family"),
    "adapter": flag(str | None, None, "PATH|bundled|none", "What 'lacuna train' wrote; Lacuna's own by default."),
    "device": flag(str, "auto", "NAME", "auto, cpu, cuda, cuda:N or mps."),
    "precision": flag(Literal[PRECISIONS], "auto", "NAME", f"Of the weights: {', '.join(PRECISIONS)}."),
    "seed": flag(int, 0, "N", "0 is the best guess; others vary it.", min=0, max=2**63 - 1),
}
# Options that a command takes in another form than a route does, or not at all.
_OTHER_FORMS: Mapping[str, Flag | None] = {
    "language": flag(Any, None, "NAME", "prose or a Pygments alias.", parser=_language),
    "selection": flag(Any, None, "A-B", "Work only on these lines.", "--lines", parser=_lines),
    "words": flag(Any, None, "A,B", "Words that the fill must contain, in this order.", parser=_words),
    "continues": flag(bool | None, None, None, "Go on from the end of the text.", "--continue"),
    "traceback": flag(str | None, None, "FILE", "An error report, which narrows the search."),
    "dictionary": flag(str | None, None, "FILE", "Words to accept, in place of your own dictionary's."),
    "ignore": flag(Any, None, "A,B", f"Kinds to leave out: {', '.join(get_args(Kind))}.", parser=_kinds),
    **dict.fromkeys(("gaps", "order", "seed", "context", "project", "draft", "earlier")),
}


def option_flags(spec: JobSpec) -> Flags:
    """A flag has its option's plain type. The option itself checks the rest."""
    kinds, fields = get_type_hints(spec.options), spec.options.model_fields
    flags = {name: flag(kinds[name], field.default, None, field.description) for name, field in fields.items()}
    return {name: form for name in flags if (form := _OTHER_FORMS.get(name, flags[name]))}
