"""The page in different surroundings."""

import json

import httpx
import pytest
from playwright.sync_api import expect


def test_it_can_be_installed_as_an_app(editor, context, scripted_url):
    answer = context.new_cdp_session(editor.page).send("Page.getAppManifest")
    manifest = json.loads(answer["data"])
    assert (manifest["name"], manifest["display"], answer["errors"]) == ("Lacuna", "standalone", [])
    assert httpx.get(f"{scripted_url}{manifest['icons'][0]['src']}").text.startswith("<svg")


@pytest.mark.parametrize(("scheme", "paper"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(24, 24, 27)")])
def test_a_narrow_window_in_each_theme_with_reduced_motion(open_editor, context, scripted_url, scheme, paper):
    page = context.new_page()
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.set_viewport_size({"width": 390, "height": 700})
    editor = open_editor(scripted_url, page)
    editor.paste("We had [[gap:word]] for lunch.")
    editor.fill()
    expect(editor.page.locator(".cm-editor")).to_have_css("background-color", paper)
    controls = editor.page.locator(".lacuna :is(button, select, input):visible")
    assert editor.find("primary").count() == 1
    assert controls.count() <= 22
    assert editor.page.locator(".cm-editor").bounding_box()["height"] > 700 / 2
    expect(editor.message).to_be_in_viewport(ratio=1)
    assert all(min(box["width"], box["height"]) >= 40 for box in boxes(editor.find("controls button:visible")))
    assert controls.evaluate_all("all => all.every(node => node.getBoundingClientRect().right <= innerWidth)")
    assert controls.evaluate_all(
        r"all => all.every(node => /\w/.test(node.ariaLabel ?? (node.labels[0] ?? node).textContent))"
    )
    assert editor.page.evaluate("document.getAnimations().length") == 0


def boxes(nodes):
    return [node.bounding_box() for node in nodes.all()]


@pytest.mark.parametrize("starts", [(7, 7, 7), (0, 0, 0), (0, 7, 23)], ids=["in a line", "at its start", "apart"])
def test_review_buttons_stay_under_the_pointer(editor, starts):
    texts = ["x", "a much longer alternative, " * 9, "mid\ndle"]
    offers = [
        {"start": at, "end": at + 2, "text": text, "score": 0.9 ** len(text)}
        for at, text in zip(starts, texts, strict=True)
    ]
    editor.answer("fix", {"edits": offers[:1], "suggestions": offers})
    editor.paste("def f(ab):\n    return ab\n")
    editor.run("Fix bugs")
    editor.button("Next alternative").hover()
    places = boxes(editor.find("controls button:visible"))
    for number in (2, 3, 1):
        editor.click("Next alternative")
        expect(editor.button("Next alternative")).to_contain_text(f"{number}/3")
        assert boxes(editor.find("controls button:visible")) == places


def test_a_selection_has_its_actions_beside_it(editor):
    editor.paste("It rained.\n" * 5 + "We went home.")
    editor.select(characters=4, from_end=1)
    expect(editor.find("selection button:visible")).to_have_text(["Mask", "", "Proofread", "Rewrite", "Instruct"])
    (bar,), (selection,) = boxes(editor.find("selection")), boxes(editor.page.locator(".cm-selectionBackground"))
    assert 0 <= selection["y"] - (bar["y"] + bar["height"]) < 20
