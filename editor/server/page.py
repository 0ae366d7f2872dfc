"""The Gradio page. The editor inside it (assets/src) streams its fills from /api/v1, like any other client."""

import hashlib
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

import gradio as gr
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from lacuna.events import Kind
from lacuna.jobs import JOBS
from lacuna.jobs.options import VARIATION_TEMPERATURE
from lacuna.jobs.rewrite import USUAL_STRENGTH
from lacuna.jobs.spec import JobSpec
from lacuna.languages import LANGUAGES, Language
from lacuna.model.loading.catalog import KNOWN
from lacuna.model.types import FAST_STEPS, THOROUGH_STEPS, USUAL_STEPS
from lacuna.session import SharedLacuna

_BUNDLE = Path(str(files("lacuna.assets") / "bundle"))
_DEFAULTS = {
    "qualities": [("Fast", FAST_STEPS), ("Balanced", USUAL_STEPS), ("Thorough", THOROUGH_STEPS)],
    "steps": USUAL_STEPS,
    "temperature": VARIATION_TEMPERATURE,
    "strength": USUAL_STRENGTH,
}


def mount_page(app: FastAPI, editor: SharedLacuna) -> None:
    # Some installers link a package's files, and do not copy them.
    app.mount("/bundle", StaticFiles(directory=_BUNDLE, follow_symlink=True))
    # System fonts, so that the page asks no other host for anything.
    theme = gr.themes.Base(
        primary_hue="violet",
        neutral_hue="zinc",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )
    gr.mount_gradio_app(
        app,
        _blocks(offers(editor)),
        path="/",
        theme=theme,
        css_paths=_BUNDLE / "editor.css",
        favicon_path=str(_BUNDLE / "icon.svg"),
        pwa=True,
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
        max_file_size=0,
    )


def offers(editor: SharedLacuna) -> dict[str, Any]:
    writer = {"name": editor.writer_name, "keeps_guide": editor.keeps_guide}
    return {
        "models": list(map(_described, editor.models)),
        "guides": editor.guides,
        "seed": editor.seed,
        "writer": writer,
    }


def _blocks(offered: dict[str, Any]) -> gr.Blocks:
    version = hashlib.sha256((_BUNDLE / "editor.js").read_bytes()).hexdigest()[:12]
    blocks = gr.Blocks(title="Lacuna", analytics_enabled=False, fill_width=True)
    with blocks:
        gr.HTML(
            # Constant, because a new rendering would remove the editor.
            html_template='<div class="lacuna"></div>',
            head=f'<script src="/bundle/editor.js?v={version}"></script>',
            js_on_load="Lacuna.mount(element.querySelector('.lacuna'), props)",
            apply_default_css=False,
            padding=False,
            offers=offered,
            defaults=_DEFAULTS,
            jobs=[_button(spec) for spec in JOBS],
            languages=[_menu_entry(language) for language in LANGUAGES if language.label],
            kinds=get_args(Kind),
        )
    return blocks


def _button(spec: JobSpec) -> dict[str, Any]:
    own = {name: getattr(spec, name) for name in ("name", "label", "shortcut", "is_random", "suits")}
    scope = ", in the selection or in all the text" * ("selection" in spec.body.model_fields)
    return own | {
        "title": spec.summary + scope,
        "fields": list(spec.body.model_fields),
        "is_checked": bool(spec.checked),
    }


def _menu_entry(language: Language) -> dict[str, Any]:
    own = {name: getattr(language, name) for name in ("name", "label", "is_prose")}
    return own | {"extension": language.extension or language.name}


def _described(name: str) -> dict[str, Any]:
    """What is known before the model is loaded. Its status says the rest."""
    known = KNOWN.get(name)
    return {
        "name": name,
        "follows_instructions": bool(known and known.follows_instructions),
        "run_with_real_weights": not known or known.is_proven,
    }
