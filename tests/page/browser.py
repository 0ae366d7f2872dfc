"""Drives the page in Chromium the way a person does."""

import re
import shutil
import subprocess
import sys

from playwright.sync_api import expect

from tests.helpers import HANG_SECONDS

expect.set_options(timeout=1000 * HANG_SECONDS)

# Notes what Gradio's controls have told the page, and lets a test add to the props.
WATCH_THE_BUNDLE = """{
  let watched;
  window.configured = {};
  Object.defineProperty(window, "Lacuna", {
    get: () => watched,
    set: ({ mount, configure }) => (watched = {
      mount: (root, props) => mount(root, window.withProps ? { ...props, ...withProps(props) } : props),
      configure: (values) => (configure(values), Object.assign(configured, values)),
    }),
  });
}"""
OPENER = """node =>
  node.closest("[popover]")?.previousElementSibling ??
  document.querySelector(`[aria-controls="${node.closest(".lacuna-fold")?.id}"]`)"""


def launch(playwright):
    installed = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not installed:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    return playwright.chromium.launch(executable_path=installed, args=["--disable-quic"])


class Editor:
    def __init__(self, page, url):
        self.page = page
        self.complaints = []
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.complaints.append(line.text))
        page.on(
            "request", lambda sent: sent.url.startswith((url, "blob:", "data:")) or self.complaints.append(sent.url)
        )
        page.add_init_script(WATCH_THE_BUNDLE)
        page.goto(url)
        self.content = page.locator(".cm-content")
        self.message = page.locator(".lacuna-message")
        self.content.click()

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.press("ControlOrMeta+v")
        # The first detection may change the font, which moves every token.
        expect(self.find("language")).to_contain_text("(detected)")

    def copy_all(self):
        # Or an empty editor would seem to hold what was last pasted.
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.content.focus()
        self.press("ControlOrMeta+a", "ControlOrMeta+c")
        return self.page.evaluate("navigator.clipboard.readText()")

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
        expect(self.button("Stop")).to_be_hidden()
        assert "Done in" in self.message.text_content()
        return sent.value.post_data_json

    def run(self, button):
        return self.sending(lambda: self.click(button))

    def fill(self, button="Fill"):
        self.run(button)
        return self.find("proposal ins").all_text_contents()

    def open_settings(self):
        if not self.page.get_by_label("Balanced", exact=True).is_visible():
            self.page.get_by_role("button", name="Settings").click()
            expect(self.page.get_by_label("Balanced", exact=True)).to_be_visible()

    def set_setting(self, label, value, name=None):
        self.open_settings()
        self.field(label).fill(value)
        self._wait_for_setting(name or label.lower(), value)

    def choose(self, label, **setting):
        self.open_settings()
        self.field(label).check()
        self._wait_for_setting(*setting.popitem())

    def _wait_for_setting(self, name, value):
        """Gradio passes a control's value on some time after the input event."""
        self.page.wait_for_function("([name, value]) => String(configured[name]) === value", arg=[name, str(value)])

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
