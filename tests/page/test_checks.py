from playwright.sync_api import expect

SEARCH = '''def find(items, target):
    """Return the index of target in the sorted items, or -1.

    >>> [find([1, 3, 5, 7], n) for n in range(9)]
    [-1, 0, -1, 1, -1, 2, -1, 3, -1]
    >>> find([], 1)
    -1
    """
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == target:
            return middle
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle - 1
    return -1
'''


def fix(editor):
    with editor.page.expect_request("**/page/checked/fix"):
        editor.click("Fix bugs")
    expect(editor.button("Stop")).to_be_hidden()
    return editor.message.text_content()


def add_checks(editor, checks):
    editor.find("checks-opener").click()
    editor.field("More checks").fill(checks)


def test_a_binary_search_goes_from_paste_to_a_checked_fix(real_editor):
    editor = real_editor
    editor.paste(SEARCH.replace("low <= high", "low < high"))
    expect(editor.find("checks-opener")).to_have_text("Checks: 2")
    assert "Passes 2 of 2 checks; 1 failed before." in fix(editor)
    expect(editor.find("score")).to_have_text("passes the checks")
    editor.click("Accept all")
    assert editor.copy_all() == SEARCH
    editor.press("ControlOrMeta+End")
    assert "already, so nothing was changed" in fix(editor)


def test_loose_examples_run_once_they_are_confirmed(editor_for, tiny):
    editor, code = editor_for(tiny), "// twice(3) ➞ 6\nfunction twice(x) {\n  return x * 2;\n}\n"
    editor.paste(code.replace("x * 2", "x + 2"))
    expect(editor.find("checks-opener")).to_have_text("Checks: none, 1 example to confirm")
    add_checks(editor, "twice(5) === 10")
    editor.click("+ twice(3) == 6")
    assert "Passes 2 of 2 checks; 2 failed before." in fix(editor)


def test_a_fill_that_cannot_be_checked_says_why(editor):
    editor.paste("function f(x) {\n  return document.title;\n}\nlet x = '[[gap:1]]';\n")
    add_checks(editor, "f(1) == 2")
    editor.field("When checks run").select_option("all")
    editor.click("Fill")
    expect(editor.message).to_contain_text("Not checked: the code needs document")
