"""The jobs and languages that the server gives the page, and the settings that each job is sent."""

from playwright.sync_api import expect

from tests.page.browser import edit_of

CODE = "def add(a, b):\n    return a + b"
ADD_A_JOB_AND_A_LANGUAGE = """{
  let patched;
  const job = {
    name: "copy", label: "Shout", title: "Write in capitals", shortcut: "Alt+Shift+U",
    fields: ["text", "selection", "language", "strength", "stream"], is_random: false,
  };
  const language = { name: "haskell", label: "Haskell", extension: "hs" };
  Object.defineProperty(window, "Lacuna", {
    get: () => patched,
    set: ({ mount }) => (patched = {
      mount: (root, props) =>
        mount(root, { ...props, jobs: [...props.jobs, job], languages: [...props.languages, language] }),
    }),
  });
}"""


def test_a_job_and_a_language_that_the_bundle_does_not_know_work(open_editor, context, scripted_url):
    page = context.new_page()
    page.add_init_script(ADD_A_JOB_AND_A_LANGUAGE)
    editor = open_editor(scripted_url, page)
    # The job shares its name with one of the page's own actions.
    editor.answer("copy", {"edits": [edit_of("def f: two", "two", "TWO")]})
    editor.paste("def f: two")
    page.get_by_label("Language").select_option("python")
    expect(page.locator(".tok-keyword")).to_have_text("def")
    page.get_by_label("Language").select_option(label="Haskell")
    expect(page.locator(".tok-keyword")).to_have_count(0)
    editor.field("Traceback").fill("not for this job")
    editor.content.focus()
    editor.select(characters=3, from_end=0)

    expected = {"text": "def f: two", "selection": {"start": 7, "end": 10}, "language": "haskell", "stream": True}
    assert editor.run("Shout") == expected
    assert editor.sending(lambda: editor.press("Alt+Shift+U")) == expected
    expect(page.get_by_text("Shout").first).to_have_attribute("title", "Write in capitals (Alt+Shift+U)")
    editor.click("Accept all")
    saved = editor.downloaded()
    assert (saved.suggested_filename, saved.path().read_text()) == ("draft.hs", "def f: TWO")
    editor.press("F1")
    expect(page.get_by_role("dialog")).to_contain_text("Alt+Shift+UShout")


def test_each_job_is_sent_its_own_settings_and_only_a_random_one_can_be_retried(editor):
    editor.answer("*", {"edits": [edit_of(CODE, "def", "x")]})
    editor.paste(CODE + " + [[gap]]")
    editor.select(characters=10, from_end=4)
    editor.field("Rewrite strength").fill("0.5")
    editor.field("Python docstring style").select_option("numpy")
    editor.field("Words to include").fill("a, b")
    editor.field("Traceback").fill("line 2")
    editor.field("What is wrong").fill("it subtracts")
    selection = {"selection": {"start": 21, "end": 31}}
    jobs = [
        ("Fill", {"gaps": [{"start": 34, "end": 41}], "words": ["a", "b"], "instruction": "be brief"}, True),
        ("Fix bugs", {**selection, "traceback": "line 2", "instruction": "it subtracts"}, False),
        ("Add docstrings", {**selection, "style": "numpy"}, True),
        ("Proofread", {**selection, "dictionary": [], "ignore": []}, False),
        ("Rewrite", {**selection, "strength": 0.5, "instruction": "be brief"}, True),
    ]
    shared = {"text": CODE + " + [[gap]]", "seed": 0, "model": "first", "guide": "none", "stream": True}
    for label, own, is_random in jobs:
        editor.page.get_by_label("Hint", exact=True).fill("be brief")
        assert editor.run(label) == shared | own
        expect(editor.button("Retry")).to_be_visible(visible=is_random)
