"""The README's pictures, and others to look at, from a running server with its real models. It needs Chromium.

python -m benchmarks.pictures stills FOLDER
python -m benchmarks.pictures recording docs/run.gif
"""

import argparse
import base64
import io
import shutil
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import httpx
from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

_WIDTH = 1120  # pixels; enough for the card to stand in the margin
_PATIENCE_MILLISECONDS = 300_000
_SHORTEST_FRAME_SECONDS = 0.06
_LETTER = """Hi Dana,

We got your order on Monday and it's gonna ship in 3 days. Sorry about the wait, things have been pretty crazy here. \
We'll send you a tracking link as soon as it goes out.

Sam"""
_STORY = """The ferry left at six, and by then the fog had already began to lift. We stood at the rail and and watched \
the town get smaller. My brother, who had recieved the letter only a week before, kept it in his coat pocket.

Its a two hour crossing when the sea is calm. The captain told us that their would be rain by noon, but the sky stayed \
clear untill we reached the island. A old man was waiting on the pier with a cart and a very patient horse."""
_CODE = '''def longest_word(words):
    """Return the longest of the words, or None if there are none."""
    longest = None
    [[gap:block]]
    return longest
'''
_MISTAKE = """def count_words(path):
    counts = {}
    with open(path) as file:
        for word in file.read().split():
            counts[word] = 1
    return counts
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["stills", "recording"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--url", default="http://127.0.0.1:7860")
    arguments = parser.parse_args()
    while (httpx.get(f"{arguments.url}/page/status").json()["guide"] or {}).get("status") in ("downloading", "loading"):
        time.sleep(1)
    is_still = arguments.what == "stills"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": _WIDTH, "height": 480}, device_scale_factor=1.5 if is_still else 1)
        page.goto(arguments.url)
        expect(page.locator(".lacuna-model")).to_have_attribute("data-status", "ready", timeout=_PATIENCE_MILLISECONDS)
        (_stills if is_still else _recording)(page, arguments.path)


def _stills(page: Page, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {"rewrite": _LETTER, "proofread": _STORY, "code": _CODE}.items():
        _new_document(page, text)
        if text is _LETTER:
            _press(page, "Home", "ArrowLeft", "ArrowLeft", *["Shift+ArrowLeft"] * len(text.split("\n")[2]))
            page.locator("#lacuna-instruction").fill("Make it more formal")
        _run(page, "Enter" if text is _LETTER else "Control+Enter")
        page.keyboard.press("Control+Home")
        page.locator(".cm-content").blur()
        for scheme in ("light", "dark"):
            page.evaluate("isDark => document.body.classList.toggle('dark', isDark)", scheme == "dark")
            picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
            _in_palette([picture])[0].save(folder / f"{name}-{scheme}.png", optimize=True)


def _recording(page: Page, path: Path) -> None:
    """Each frame lasts as long as it did on the screen."""
    shots: list[tuple[float, str]] = []
    screen = page.context.new_cdp_session(page)

    def keep(frame: dict[str, Any]) -> None:
        screen.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})
        shots.append((frame["metadata"]["timestamp"], frame["data"]))

    screen.on("Page.screencastFrame", keep)
    _new_document(page, _MISTAKE)
    _press(page, "ArrowUp", "ArrowLeft", "Shift+Home")
    screen.send("Page.startScreencast", {"format": "png"})
    page.wait_for_timeout(1200)
    page.keyboard.press("Control+e")
    page.wait_for_timeout(1200)
    for key in ("Control+Enter", "Alt+Shift+D"):
        _run(page, key)
        page.wait_for_timeout(2200)
        page.keyboard.press("Control+Enter")
        page.wait_for_timeout(1200)
    kept = list({_tick(shot[0]): shot for shot in sorted(shots)}.values())
    milliseconds = [round(1000 * (end - start)) for start, end in pairwise([*(at for at, _ in kept), time.time()])]
    first, *others = _in_palette([Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB") for _, data in kept])
    first.save(path, save_all=True, append_images=others, duration=milliseconds, loop=0, optimize=True)


def _in_palette(pictures: list[Image.Image]) -> list[Image.Image]:
    """With one palette for all, a frame stores only what has changed."""
    width, height = pictures[0].size
    sheet = Image.new("RGB", (width, height * len(pictures)))
    for number, picture in enumerate(pictures):
        sheet.paste(picture, (0, height * number))
    sheet = sheet.quantize(255)
    return [sheet.crop((0, top, width, top + height)) for top in range(0, sheet.height, height)]


def _tick(seconds: float) -> int:
    """Browsers slow down a GIF whose frames are very short."""
    return int(seconds / _SHORTEST_FRAME_SECONDS)


def _new_document(page: Page, text: str) -> None:
    for name in ("File", "New"):
        page.get_by_role("button", name=name, exact=True).click()
    page.mouse.move(0, 0)
    page.keyboard.insert_text(text)
    expect(page.locator(".lacuna-language")).to_contain_text("(detected)")


def _press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)


def _run(page: Page, key: str) -> None:
    page.keyboard.press(key)
    expect(page.locator(".lacuna-message")).not_to_have_attribute("data-tone", "busy", timeout=_PATIENCE_MILLISECONDS)


if __name__ == "__main__":
    main()
