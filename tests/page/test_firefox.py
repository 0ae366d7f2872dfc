"""Playwright drives only its own build of Firefox, so this goes through Mozilla's driver."""

import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.helpers import HANG_SECONDS

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.fixture
def firefox(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    driver = Marionette(bin=FIREFOX, port=port, headless=True, workspace=str(tmp_path), gecko_log=str(tmp_path / "log"))
    driver.start_session()
    driver.timeout.implicit = HANG_SECONDS
    yield driver
    driver.cleanup()


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")
def test_paste_mask_fill_accept_and_reload_in_firefox(firefox, scripted_url):
    def find(query):
        return firefox.find_element(By.CSS_SELECTOR, query)

    def press(*keys, holding=Keys.NULL):
        actions = firefox.actions.sequence("key", "keyboard")
        for key in keys:
            actions = (
                actions.send_keys(key)
                if holding == Keys.NULL
                else actions.key_down(holding).send_keys(key).key_up(holding)
            )
        actions.perform()

    firefox.navigate(scripted_url)
    # The text reaches the clipboard by way of another field.
    find("#lacuna-instruction").send_keys("We had toast.")
    press("a", "x", holding=Keys.CONTROL)
    press(Keys.ESCAPE)
    press("v", holding=Keys.CONTROL)
    press(Keys.LEFT)
    press(*[Keys.LEFT] * 5, holding=Keys.SHIFT)
    find(".lacuna-selection button").click()
    assert find(".lacuna-mask").text == "toast"
    find(".lacuna-primary").click()
    fill = find(".lacuna-proposal ins").text
    firefox.refresh()
    find("[aria-label='Accept this edit']").click()
    firefox.refresh()
    Wait(firefox, HANG_SECONDS).until(lambda _: find(".cm-content").text == f"We had {fill}.")
    assert fill != "toast"
