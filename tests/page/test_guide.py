from playwright.sync_api import expect

from tests.helpers import Reciting, Source, serving


def test_the_page_works_during_the_download_and_then_shows_who_wrote_what(open_editor, scripted):
    source = Source(Reciting.in_turn("We ate pears."), is_on_disk=False)
    with serving(lambda report: scripted, guide=source) as url:
        editor = open_editor(url)
        bar = editor.page.get_by_role("progressbar", name="Getting the guide")
        expect(bar).to_have_attribute("value", "0.25")
        editor.paste("It was noon. [[gap:sentence]] Then we left.")
        assert "pears" not in "".join(editor.fill())
        expect(editor.message).to_contain_text("without the guide")

        source.may_finish.set()
        expect(bar).to_be_hidden()
        expect(editor.page.get_by_label("Instruction", exact=True)).to_be_visible()
        editor.set_option("Job options", "Story notes", "An orchard.", "notes")
        assert editor.sending(editor.button("Fill").click)["notes"] == "An orchard."
        expect(editor.find("step")).to_have_text("Result. Drafted by the guide")
        editor.find("proposal .lacuna-drafted").last.hover()
        expect(editor.find("author")).to_have_text("From the guide")
        editor.step_back_until(lambda: "the guide drafts" in editor.find("step").text_content())

        editor.page.get_by_label("Guide", exact=True).select_option("none")
        expect(editor.page.get_by_label("Hint", exact=True)).to_be_visible()
        assert "pears" not in "".join(editor.fill())
        editor.page.close()
