"""The Gradio page. The editor inside it (assets/src) streams its fills from /api/v1, like any other client."""

import hashlib
from pathlib import Path

import gradio as gr
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from editor.languages import detect_language
from editor.request import VARIATION_TEMPERATURE
from model.frames import Settings

_BUNDLE = Path(__file__).parents[2] / "assets" / "bundle"


def mount_page(app: FastAPI, model_label: str, seed: int) -> None:
    app.mount("/bundle", StaticFiles(directory=_BUNDLE))
    # System fonts, so that the page asks no other host for anything.
    theme = gr.themes.Base(
        primary_hue="violet",
        neutral_hue="zinc",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    )
    gr.mount_gradio_app(
        app,
        _blocks(model_label, seed),
        path="",
        theme=theme,
        css_paths=_BUNDLE / "editor.css",
        favicon_path=str(_BUNDLE / "icon.svg"),
        footer_links=[],
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
        max_file_size=0,
    )


def language_of(text: str) -> str:
    return detect_language(text)


def _blocks(model_label: str, seed: int) -> gr.Blocks:
    version = hashlib.sha256((_BUNDLE / "editor.js").read_bytes()).hexdigest()[:12]
    blocks = gr.Blocks(title="Lacuna", analytics_enabled=False, fill_width=True)
    with blocks:
        gr.HTML(
            # Constant, because a new rendering would remove the editor.
            html_template='<div class="lacuna"></div>',
            head=f'<script src="/bundle/editor.js?v={version}"></script>',
            js_on_load="Lacuna.mount(element.querySelector('.lacuna'), props, server.language_of)",
            server_functions=[language_of],
            apply_default_css=False,
            model_label=model_label,
            seed=seed,
        )
        with gr.Accordion("Sampler settings", open=False), gr.Row():
            settings = [
                gr.Slider(
                    1, 32, Settings.steps, step=1, label="Steps", info="The most for one block. Fewer is faster."
                ),
                gr.Textbox(
                    label="Temperature",
                    placeholder="automatic",
                    info=f"From 0 to 2. Automatic is 0 for seed 0, else {VARIATION_TEMPERATURE}.",
                    max_lines=1,
                ),
                gr.Number(seed, label="Seed", precision=0, info="One seed gives one result."),
            ]
        gr.on(fn=None, inputs=settings, js="(...values) => { Lacuna.configure(...values) }")
    return blocks
