"""Drives the page in Chromium the way a person does."""

import json
import re
import shutil
import subprocess
import sys

from playwright.sync_api import expect

from tests.helpers import HANG_SECONDS

expect.set_options(timeout=1000 * HANG_SECONDS)

HEAR_COPY = """() => {
  window.copied = "";
  addEventListener("copy", (event) => (window.copied = event.clipboardData.getData("text/plain")), { once: true });
}"""
OPENER = """node =>
  node.closest("[popover]")?.previousElementSibling ??
  document.querySelector(`[aria-controls="${node.closest(".lacuna-fold")?.id}"]`)"""


def launch(playwright):
    installed = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not installed:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    return playwright.chromium.launch(executable_path=installed, args=["--disable-quic"])


def edit_of(text, old, new, **fields):
    """As a reply has it."""
    return {"start": text.index(old), "end": text.index(old) + len(old), "text": new, "score": 0.9} | fields


class Editor:
    def __init__(self, page, url):
        self.page, self._url, self._size = page, url, page.viewport_size
        self.complaints = []
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.complaints.append(line.text))
        page.on(
            "request", lambda sent: sent.url.startswith((url, "blob:", "data:")) or self.complaints.append(sent.url)
        )
        self.content = page.locator(".cm-content")
        self.message = page.locator(".lacuna-message")
        self.start()

    def start(self):
        self.page.goto(self._url)
        self.content.click()

    def forget(self):
        """Leaves the page, and undoes what a test has stored or set up. Gives the complaints so far."""
        complaints = list(self.complaints)
        self.page.unroute_all()
        self.page.goto(f"{self._url}/bundle/icon.svg")
        self.page.evaluate("sessionStorage.clear()")
        # By force, since a page's own request waits for ever if a page that was left still holds the database.
        devtools = self.page.context.new_cdp_session(self.page)
        devtools.send("Storage.clearDataForOrigin", {"origin": self._url, "storageTypes": "indexeddb,local_storage"})
        devtools.detach()
        self.page.set_viewport_size(self._size)
        self.complaints.clear()
        return complaints

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.press("ControlOrMeta+v")
        # The first detection may change the font, which moves every token.
        expect(self.find("language")).to_contain_text("(detected)")

    def copy_all(self):
        # From the event, since the system's clipboard may still hold an earlier copy.
        self.page.evaluate(HEAR_COPY)
        self.content.focus()
        self.press("ControlOrMeta+a", "ControlOrMeta+c")
        return self.page.evaluate("window.copied")

    def select(self, *, characters, from_end):
        """Selects that many characters, which end that far from the end of the text."""
        self.press("ControlOrMeta+End", *["ArrowLeft"] * from_end, *["Shift+ArrowLeft"] * characters)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def click(self, name):
        """Clicks a button, after opening the menu or the fold that it is in."""
        if not self.button(name).count():
            self._reveal(self.page.get_by_role("button", name=name, exact=True, include_hidden=True).first)
        self.button(name).first.click()

    def field(self, label):
        """A field on show, after opening the fold that it is in."""
        field = self.page.get_by_label(re.compile(rf"^\s*{label}\b")).and_(self.page.locator("input, textarea, select"))
        if not field.first.is_visible():
            self._reveal(field.first)
        return field.first

    def _reveal(self, node):
        node.evaluate_handle(OPENER).as_element().click()

    def find(self, part):
        return self.page.locator(f".lacuna-{part}")

    def expect_failed_requests(self):
        """Chromium itself logs each lost connection."""
        self.complaints[:] = [line for line in self.complaints if not line.startswith("Failed to load resource")]

    def sending(self, action):
        """Does something that starts a run, waits for its end, and gives its request."""
        with self.page.expect_request("**/api/v1/*") as sent:
            action()
        self.wait_for_result()
        return sent.value.post_data_json

    def wait_for_result(self):
        expect(self.button("Stop")).to_be_hidden()
        assert self.message.get_attribute("data-tone") in ("done", "warning"), self.message.text_content()

    def tell(self, label, words):
        """Gives an instruction in one of the boxes, and then its request."""
        self.field(label).fill(words)
        return self.sending(lambda: self.field(label).press("Enter"))

    def run(self, button):
        return self.sending(lambda: self.click(button))

    def fill(self, button="Fill"):
        self.run(button)
        return self.find("proposal ins").all_text_contents()

    def answer(self, job, *replies, frames=(), path="api/v1"):
        """Stands in for a job. Its runs get these replies in turn, and then the last again. A string is a refusal."""
        remaining = list(replies)

        def respond(route):
            reply = remaining.pop(0) if len(remaining) > 1 else remaining[0]
            usual = {"text": "", "edits": [], "stats": {"steps": 1, "tokens": 1, "seconds": 0.1}}
            last = ("error", {"error": reply}) if isinstance(reply, str) else ("result", usual | reply)
            events = [*(("frame", frame) for frame in frames), last]
            body = "".join(f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in events)
            route.fulfill(content_type="text/event-stream", body=body)

        self.page.route(f"**/{path}/{job}", respond)

    def versions(self):
        self.click("Earlier versions")
        expect(self.page.get_by_role("dialog")).to_be_visible()
        return self.page.get_by_role("dialog").get_by_role("listitem")

    def step_back_until(self, condition):
        for _ in range(int(self.field("Timeline").input_value())):
            self.click("Step back")
            if condition():
                return
        raise AssertionError("no frame is like that")

    def downloaded(self, button="Download"):
        with self.page.expect_download() as download:
            self.click(button)
        return download.value

    def switch_to(self, title):
        self.find("title").click()
        self.page.get_by_role("dialog").get_by_role("button", name=title, exact=True).click()
        expect(self.find("title")).to_have_text(title)

    def reload(self):
        self.page.reload()
        expect(self.content).to_be_focused()

    def open(self, name, content):
        self.page.get_by_label("File to open").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": content}
        )
