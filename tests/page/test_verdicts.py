"""What the page shows of the checks. The sandbox that runs them has its own tests."""

from playwright.sync_api import expect

from tests.page.browser import edit_of

CODE = "def add(a, b):\n    return a - b\n\nassert add(2, 3) == 5\n"
REPAIR = edit_of(CODE, "-", "+")
FAILURE = {"label": "assert add(2, 3) == 5", "output": "AssertionError: <b>-1</b> != 5", "line": 4}
FAILS = {"checks": {"passed": 0, "total": 1, "failed_before": 1, "failures": [FAILURE]}, "notes": ["Passes 0 of 1."]}
PASSES = {"checks": {"passed": 1, "total": 1, "failed_before": 1}, "notes": ["Passes 1 of 1."], "edits": [REPAIR]}


def fix(editor):
    editor.click("Fix bugs")
    editor.wait_for_result()


def test_the_failing_check_is_shown_with_its_output_until_the_text_changes(editor):
    editor.answer("fix", FAILS, path="page/checked")
    editor.paste(CODE)
    fix(editor)
    expect(editor.find("verdict code")).to_have_text(FAILURE["label"])
    expect(editor.find("verdict pre")).to_have_text(FAILURE["output"])
    expect(editor.find("verdict pre")).to_be_in_viewport()
    editor.page.keyboard.type("#")
    expect(editor.find("verdict")).to_be_hidden()
    expect(editor.message).not_to_contain_text("Passes")


def test_a_pass_goes_when_the_text_or_the_checks_change(editor):
    editor.answer("fix", PASSES, path="page/checked")
    editor.paste(CODE)
    editor.find("checks-opener").wait_for()
    for change in (lambda: editor.page.keyboard.type("#"), lambda: editor.field("More checks").fill("add(1, 1) == 3")):
        fix(editor)
        expect(editor.find("score")).to_have_text("passes the checks")
        change()
        expect(editor.find("score")).to_have_text("score 90%")
        expect(editor.message).to_have_text("1 edit to review.")


def test_only_its_own_field_tells_fix_what_is_wrong(editor):
    editor.answer("fix", {})
    editor.paste("def add(a, b):\n    return a + b\n")
    editor.field("Hint").fill("Add type hints")
    assert "instruction" not in editor.run("Fix bugs")
    editor.field("What is wrong").fill("It should subtract")
    editor.find("options-opener").click()
    assert editor.run("Fix bugs")["instruction"] == "It should subtract"
    assert "instruction" not in editor.run("Fix bugs")


def test_a_check_that_fails_in_the_sandbox_reaches_the_panel(editor):
    editor.paste("function f() {\n  return '[[gap:1]]'.length > 99;\n}\n")
    editor.find("checks-opener").wait_for()
    editor.field("More checks").fill("f() === true")
    editor.field("When checks run").select_option("all")
    editor.click("Fill")
    expect(editor.find("verdict code")).to_contain_text("f() === true")
    expect(editor.find("verdict pre")).to_contain_text("false")
