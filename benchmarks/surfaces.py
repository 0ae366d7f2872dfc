"""One job through each way in, as its user would ask for it. Each function gives the seconds until the result."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil
from lsprotocol import types
from playwright.sync_api import Page, expect, sync_playwright
from pygls.lsp.client import LanguageClient

_LACUNA = str(Path(sys.executable).with_name("lacuna"))
_PATIENCE_SECONDS = 600
_SELECT = "(content, [anchor, head]) => content.cmTile.root.view.dispatch({ selection: { anchor, head } })"
# For each job: its command, its code action and its button.
_NAMES = {
    "fill": ("fill", "lacuna.fill", "Fill"),
    "fix": ("fix", "lacuna.fix", "Fix bugs"),
    "docstrings": ("doc", "lacuna.docstring", "Add docstrings"),
    "proofread": ("proofread", "lacuna.proofread", "Proofread"),
    "rewrite": ("rewrite", "lacuna.instruct", "Rewrite"),
}


class Case(NamedTuple):
    job: str
    path: Path
    lines: range | None = None  # that are selected, from 0
    instruction: str | None = None

    @property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @property
    def span(self) -> tuple[int, int]:
        lines, chosen = self.text.splitlines(keepends=True), self.lines or range(0)
        return len("".join(lines[: chosen.start])), len("".join(lines[: chosen.stop]).rstrip("\n"))


@contextmanager
def serving(*, is_warm: bool) -> Iterator[str]:
    """Gives its address once it answers or, if it `is_warm`, once it has nothing left to do."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{(port := free.getsockname()[1])}"
    process = psutil.Popen([_LACUNA, "serve", "--no-browser", "--port", str(port)], stderr=subprocess.DEVNULL)
    try:
        transport = httpx.HTTPTransport(retries=8)
        httpx.Client(transport=transport, timeout=_PATIENCE_SECONDS).get(f"{url}/page/status")
        while is_warm and process.cpu_percent(1.0) > 5:
            pass
        yield url
    finally:
        process.terminate()
        process.wait()


def by_command(case: Case, *, is_alone: bool = False) -> float:
    lines = ["--lines", f"{case.lines.start + 1}-{case.lines.stop}"] if case.lines else []
    words = [
        _NAMES[case.job][0],
        str(case.path),
        *lines,
        *(["--instruction", case.instruction] if case.instruction else []),
    ]
    started = time.perf_counter()
    ended = subprocess.run([_LACUNA, *words], capture_output=True, env=_environment(is_alone), text=True, check=False)
    assert "edit" in ended.stderr or not ended.returncode, ended.stderr
    return time.perf_counter() - started


def by_api(case: Case, url: str) -> float:
    selection = {"selection": dict(zip(("start", "end"), case.span, strict=True))} if case.lines else {}
    body = {"text": case.text, "filename": case.path.name, **selection}
    body |= {"instruction": case.instruction} if case.instruction else {}
    with httpx.Client(timeout=_PATIENCE_SECONDS) as client:
        return client.post(f"{url}/api/v1/{case.job}", json=body).raise_for_status().elapsed.total_seconds()


def by_language_server(case: Case, *, is_alone: bool = False) -> float:
    """From the action, in a window that has just opened."""

    async def act() -> float:
        client, ended = LanguageClient("benchmark", "1"), asyncio.Event()
        client.feature(types.WINDOW_WORK_DONE_PROGRESS_CREATE)(lambda _: None)
        client.feature(types.PROGRESS)(lambda told: ended.set() if told.value["kind"] == "end" else None)
        client.feature(types.WORKSPACE_APPLY_EDIT)(lambda _: types.ApplyWorkspaceEditResult(True))
        for ignored in (types.WINDOW_SHOW_MESSAGE, types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS):
            client.feature(ignored)(lambda _: None)
        await client.start_io(_LACUNA, "lsp", env=_environment(is_alone))
        window = types.WindowClientCapabilities(work_done_progress=True)
        await client.initialize_async(types.InitializeParams(types.ClientCapabilities(window=window)))
        uri, lines = case.path.as_uri(), case.lines or range(0)
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "", 1, case.text)))
        place = {edge: {"line": at, "character": 0} for edge, at in {"start": lines.start, "end": lines.stop}.items()}
        target, started = {"uri": uri, "range": place, "instruction": case.instruction}, time.perf_counter()
        await client.workspace_execute_command_async(types.ExecuteCommandParams(_NAMES[case.job][1], [target]))
        await asyncio.wait_for(ended.wait(), _PATIENCE_SECONDS)
        seconds = time.perf_counter() - started
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()  # type: ignore[no-untyped-call]
        return seconds

    return asyncio.run(act())


@contextmanager
def browser_tab() -> Iterator[Page]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(1000 * _PATIENCE_SECONDS)
        yield page


def by_page(case: Case, page: Page, url: str) -> float:
    """From the click, which comes before the models can read ahead."""
    page.goto(url)
    page.get_by_label("File to open").set_input_files(case.path)
    page.locator(".lacuna-title", has_text=case.path.name).first.wait_for()
    page.locator(".cm-content").evaluate(_SELECT, case.span)
    if case.instruction:
        page.locator("#lacuna-instruction").fill(case.instruction)
    button = page.get_by_role("button", name=_NAMES[case.job][2], exact=True, include_hidden=True).first
    started = time.perf_counter()
    with page.expect_request(f"**/api/v1/{case.job}"):
        button.dispatch_event("click")
    page.locator(".lacuna-message:not([data-tone=busy])").wait_for(state="attached")
    seconds = time.perf_counter() - started
    expect(page.locator(".lacuna-message")).not_to_have_attribute("data-tone", "error")
    return seconds


def _environment(is_alone: bool) -> dict[str, str]:
    return {**os.environ, **({"LACUNA_SERVER": "none"} if is_alone else {})}
