"""An instruction changes what it asks for, whatever else the guide's answer holds."""

import pytest

from lacuna import InputError
from tests.helpers import gap_over, run
from tests.reciting import Reciting

MEETING = (
    "The team meeting is on Tuesday in the small room. We're gonna go over the budget, so bring your numbers. "
    "Sam can't make it, so Priya will take notes."
)
STORY = "It was a cold morning.\n\nMaya walked to the harbour and watched the boats come in.\n\nThe cat was waiting."
MIDDLE = STORY.split("\n\n")[1]
BLOCK = "```sh\nmake clean\n\nmake all\n```"


def told(tiny, text, instruction, *answers, part=None, **fields):
    """The reply, and the requests that the guide read."""
    guide, selection = Reciting.in_turn(*answers or ["Something else."]), part and gap_over(text, part)
    reply = run(tiny, text, "rewrite", guide=guide, instruction=instruction, selection=selection, **fields)[1]
    return reply, [prompt.turns[-1] for prompt in guide.prompts]


@pytest.mark.parametrize(
    ("text", "instruction", "old", "new"),
    [
        (MEETING, "Change Tuesday to Thursday", "Tuesday", "Thursday"),
        (MEETING, "replace “small room” with 'hall'.", "small room", "hall"),
        (MEETING, "Remove the last sentence", " Sam can't make it, so Priya will take notes.", ""),
        (MEETING, "Delete the first sentence.", "The team meeting is on Tuesday in the small room. ", ""),
        (MEETING, "Cut the second sentence", "We're gonna go over the budget, so bring your numbers. ", ""),
        (STORY, "Replace Maya with Anna", "Maya", "Anna"),
        (STORY, "Drop the second paragraph", f"{MIDDLE}\n\n", ""),
        ("Hi,\n\nSorry. It is late.\n\nJo", "Remove the first sentence", "Sorry. ", ""),
        ("Take 5 mg, not 5.5 or 15.", "Change 5 to 6", "5 mg", "6 mg"),
        (f"Ask Jo, see https://example.org/Jo.\n\n{BLOCK} \n", "Change Jo to Al", "Ask Jo", "Ask Al"),
    ],
)
def test_what_is_spelled_out_needs_no_model(tiny, text, instruction, old, new):
    reply, requests = told(tiny, text, instruction)
    assert (reply.text, requests, reply.notes) == (text.replace(old, new), [], None)
    assert [edit.origin for edit in reply.edits] == [None]


@pytest.mark.parametrize(
    "instruction",
    [
        "Change it to French",
        "Change Friday to Monday",
        "Change Tuesday to the next day",
        "Change 'Sam' to 'Al' and 'Jo'",
    ],
)
def test_what_is_only_described_is_the_guide_s(tiny, instruction):
    assert told(tiny, MEETING, instruction)[1]


def test_a_paragraph_is_answered_as_if_it_were_alone(tiny):
    arguments = ("Rewrite in the first person", MIDDLE.replace("Maya", "I"))
    reply, requests = told(tiny, STORY, *arguments, part=MIDDLE)
    assert (reply.text, requests) == (STORY.replace("Maya", "I"), told(tiny, MIDDLE, *arguments)[1])


@pytest.mark.parametrize("answer", ["sat down", "Then Ivo sat down by the fire."])
def test_the_rest_of_a_sentence_is_read_and_not_repeated(tiny, answer):
    text = "It was late. Then Ivo sits down by the fire. He slept."
    reply, (request,) = told(tiny, text, "Past tense", answer, part="sits down")
    assert reply.text == text.replace("sits", "sat")
    assert ("Then Ivo sits down by the fire." in request, "late" in request, "slept" in request) == (True, False, False)


def test_the_rest_of_a_function_is_read_and_not_repeated(tiny):
    text = "import os\ndef show(sec):\n    if sec:\n        return '%8.2f s' % sec\n    return 'none'\n"
    wanted = text.replace("'%8.2f s' % sec", "f'{sec:8.2f} s'")
    for answer in ("return f'{sec:8.2f} s'", wanted):
        reply, (request,) = told(tiny, text, "Use an f-string", answer, part="return '%8.2f s' % sec")
        assert (reply.text, "def show" in request, "import" in request) == (wanted, True, False)


def test_a_fenced_block_stays_and_the_prose_on_each_side_is_done(tiny):
    text = f"Just run this:\n\n{BLOCK}\n\nIf it don't work, try this:\n\n{BLOCK}\n"
    reply, requests = told(tiny, text, "Make it more formal", "Please run this:", "If it does not work, try this:")
    assert reply.text == text.replace("Just", "Please").replace("don't", "does not")
    assert not any("make clean" in request for request in requests)
    text = f"{BLOCK}\n\nThis is something that builds the program."
    assert told(tiny, text, "Make the sentence shorter", "This builds it.")[0].text == f"{BLOCK}\n\nThis builds it."


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("「環境設定」", "«Сохранить копию»"),
        ('"Save as"', "`git add -A`"),
        ("[blue](https://example.org/a_(b))", "www.example.org/x"),
        ("設定", "Сохранить копию"),
    ],
)
def test_labels_links_and_other_scripts_come_back_as_they_were(tiny, first, second):
    text = f"Hey, just hit the {first} button and pick {second}, and you're done."
    reply, (request,) = told(
        tiny, text, "Make it more formal", "Press the `X1` button and select X2, and you are done."
    )
    assert reply.text == f"Press the {first} button and select {second}, and you are done."
    assert first not in request
    refused, _ = told(tiny, text, "Make it more formal", "Please press the button and select `X2`.")
    assert (refused.text, f"{first} was lost" in refused.notes[0]) == (text, True)


@pytest.mark.parametrize(
    ("text", "instruction", "answer"),
    [
        ("See [it](http://example.org).", "Use https in the link", "See [it](https://example.org)."),
        ("Run `npm install` first.", "Use pnpm, as npm is slow", "Run `pnpm install` first."),
        ('He said, "We gonna go."', "Make it formal", 'He said, "We shall go."'),
        ("Привет, это наш дом.", "Make it formal", "Здравствуйте, это наш дом."),
        (f"Run:\n\n{BLOCK}", "Add -j to the last command", f"Run:\n\n{BLOCK}".replace("all", "all -j")),
    ],
)
def test_what_the_instruction_is_about_may_change(tiny, text, instruction, answer):
    reply, (request,) = told(tiny, text, instruction, answer)
    assert (reply.text, text in request) == (answer, True)


def test_a_longer_answer_is_not_a_shorter_one(tiny):
    short = "The meeting is on Tuesday. Priya will take notes."
    assert told(tiny, MEETING, "Make it shorter", f"Well, {MEETING}", short)[0].text == short


def test_a_translation_keeps_its_days(tiny):
    wrong, right = (f"La réunion aura lieu {day} dans la petite salle." for day in ("le Lundi", "mardi"))
    refused, requests = told(tiny, MEETING, "Translate to French", wrong)
    assert (refused.text, "Tuesday did not become mardi" in refused.notes[0]) == (MEETING, True)
    assert "Tuesday is mardi" in requests[0]
    assert told(tiny, MEETING, "Translate to French", wrong, right)[0].text == right


def test_a_change_of_tone_is_made(tiny):
    note = "You sent the wrong parts. This is the third time. I don't have time for this. Send new ones by Monday."
    polite = "The parts were wrong for the third time. I cannot wait, so could you send new ones by Monday?"
    assert told(tiny, note, "Make it more polite", polite)[0].text == polite
    letter = "Dear Dr Patel,\n\nThanks a bunch for your help.\n\nBest,\nJoe"
    reply, _ = told(tiny, letter, "more formal", "Thank you for your help.", part="Thanks a bunch for your help.")
    assert reply.text == letter.replace("Thanks a bunch", "Thank you")


def test_a_list_gets_its_line_breaks(tiny):
    assert (
        told(tiny, "Buy milk. Call Jo.", "Make a list", "- Buy milk.\n- Call Jo.")[0].text == "- Buy milk.\n- Call Jo."
    )


CALLBACKS = "".join(f"xs.{name}(function (x) {{\n  return f('a', x);\n}});\n" for name in ("map", "some", "find"))
MEAN = (
    "def mean(name, xs):\n    # Not the median.\n    total = sum(xs)  # exact\n\n    return '%s %d' % (name, total)\n"
)


def test_an_answer_that_only_lays_the_code_out_anew_is_plainly_none(tiny):
    answer = CALLBACKS.replace("  ", "    ").replace("n (x)", "n(x)").replace("'", '"')
    reply, _ = told(tiny, CALLBACKS, "Use arrow functions", answer, language="js")
    assert (reply.edits, "nothing new" in reply.notes[0]) == ((), True)
    reply, _ = told(tiny, CALLBACKS, "Use arrow functions", answer.replace("function(x)", "(x) =>"), language="js")
    assert (reply.text, len(reply.edits)) == (CALLBACKS.replace("function (x)", "(x) =>"), 3)
    quoted = CALLBACKS.replace("'", '"')
    assert told(tiny, CALLBACKS, "Use double quotes", quoted, language="js")[0].text == quoted


@pytest.mark.parametrize("hints", ["name: str, xs: list[int]", "\n    name: str,\n    xs: list[int],\n"])
def test_type_hints_come_alone(tiny, hints):
    header = f"def mean({hints}) -> str:"
    answer = f'{header}\n    """Gives it.\n\n    Args:\n        xs: All.\n    """\n    total: int = sum(xs)\n'
    reply, _ = told(tiny, MEAN, "Add type hints", f"{answer}    return f'{{name}} {{total}}'\n\nprint(mean('a', [1]))")
    assert reply.text == MEAN.replace("def mean(name, xs):", header).replace("total =", "total: int =")


def test_a_docstring_comes_alone_and_comments_go_when_asked(tiny):
    documented = MEAN.replace("    # Not", '    """Describe them."""\n    # Not')
    answer = documented.replace("xs):", "xs: list):").replace("  # exact", "")
    assert told(tiny, MEAN, "Add a docstring", answer)[0].text == documented
    bare = MEAN.replace("    # Not the median.\n", "").replace("  # exact", "")
    assert told(tiny, MEAN, "Remove the comments", bare.replace("sum", "len"))[0].text == bare


def test_a_comment_inside_a_loop_stays_with_its_line(tiny):
    text = "for (let i = 0; i < xs.length; i++) {\n  // Skip refunds.\n  if (xs[i] > 0) add(xs[i]); // once\n}\n"
    answer = "// Loop.\nfor (const x of xs) {\n    if (x > 0) add(x);\n}"
    reply, _ = told(tiny, text, "Use a for...of loop", answer, language="js")
    assert reply.text == "for (const x of xs) {\n  // Skip refunds.\n  if (x > 0) add(x); // once\n}\n"


def test_a_docstring_stays_first_and_a_comment_follows_its_line_inward(tiny):
    text = 'def size(path):\n    """In bytes.\n\n    Or so.\n    """\n    # One call.\n    return stat(path).size\n'
    answer = "def size(path):\n    try:\n        return stat(path).size\n    except OSError:\n        return 0"
    wanted = answer.replace("    try:\n", '    """In bytes.\n\n    Or so.\n    """\n    try:\n        # One call.\n')
    assert told(tiny, text, "Return 0 on an error", answer)[0].text == f"{wanted}\n"


def test_neighbouring_lines_are_edits_of_their_own(tiny):
    reply, _ = told(tiny, "var a = 1;\nvar b = 2;\n", "Use let", "let a = 1;\nlet b = 2;", language="js")
    assert [edit.text for edit in reply.edits] == ["let", "let"]


def test_a_draft_is_refined_and_the_edits_lead_from_the_text(tiny):
    text, draft = "Hi.\r\nWe meet on Tuesday, ok.", "We shall meet on Thursday, if that is convenient."
    part = "We meet on Tuesday, ok."
    reply, (request,) = told(tiny, text, "Make it shorter", "We meet on Thursday, ok.", part=part, draft=draft)
    assert ([edit.text for edit in reply.edits], draft in request, "Tuesday" in request) == (["Thursday"], True, False)
    refused, _ = told(tiny, text, "Make it shorter", "We meet on Friday.", part=part, draft=draft)
    assert (refused.text, "Friday" in refused.notes[0]) == (text, True)


@pytest.mark.parametrize(("part", "margin"), [("y = [[gap]]", ""), ("    y = [[gap]]", "    ")])
def test_a_draft_of_code_keeps_its_indentation(tiny, part, margin):
    text, draft = "def f(x):\n    y = [[gap]]\n    return y\n", f"{margin}y = x\n    y += 1"
    reply, _ = told(tiny, text, "Subtract it", "y = x\ny -= 1", part=part, draft=draft)
    assert reply.text == "def f(x):\n    y = x\n    y -= 1\n    return y\n"


def test_a_draft_needs_an_instruction(tiny):
    with pytest.raises(InputError, match="give both"):
        run(tiny, "Hello.", "rewrite", draft="Hi.")


def test_a_draft_keeps_the_space_that_it_brings(tiny):
    reply, _ = told(tiny, "We had[[gap]].", "Say more", "ripe pears", part="[[gap]]", draft=" pears")
    assert reply.text == "We had ripe pears."


@pytest.mark.parametrize(("answer", "doubt"), [("Run it.", "was lost"), (f"Run `X1`:\n\n{BLOCK}", "X1 was made up")])
def test_a_block_that_the_guide_sees_may_not_go_nor_a_stand_in_come(tiny, answer, doubt):
    reply, _ = told(tiny, f"Please do run this:\n\n{BLOCK}", "Shorten what is above the code", answer)
    assert (reply.edits, doubt in reply.notes[0]) == ((), True)


def test_an_import_that_the_file_has_is_not_made_again(tiny):
    part, new = "def size(p):\n    return len(p)", "def size(p):\n    return os.stat(p).st_size"
    reply, _ = told(tiny, f"import os\n\n{part}\n", "Of the file", f"import os\n\n{new}", part=part)
    assert reply.text == f"import os\n\n{new}\n"


PADDING = "def strip(s):\n    lpos = 0  # from lpos\n    # Spaces only.\n    return s[lpos:]  # noqa: E203\n"


@pytest.mark.parametrize(
    ("instruction", "new"),
    [
        ("Rename lpos to left", PADDING.replace("lpos =", "left =").replace("[lpos", "[left")),
        ("Rename the parameter `s` to `text`.", PADDING.replace("(s)", "(text)").replace("s[", "text[")),
        ("Remove the comments", "def strip(s):\n    lpos = 0\n    return s[lpos:]  # noqa: E203\n"),
    ],
)
def test_what_is_spelled_out_in_code_needs_no_model(tiny, instruction, new):
    reply, requests = told(tiny, PADDING, instruction, language="python")
    assert (reply.text, requests) == (new, [])


def test_a_function_that_is_selected_is_renamed_wherever_it_is_used(tiny):
    code = "def f(a):\n    return a\n\nprint(f(1), getattr(m, 'f'))\n"
    reply, requests = told(tiny, code, "Rename f to same", language="python", part="def f(a):\n    return a")
    assert (reply.text, requests) == (code.replace("f(", "same("), [])
    assert reply.notes == ("Renamed f to same in 2 places.", "Check line 4 (f was left, since it is in a string).")
    assert [(code[it.start : it.end], it.text) for it in reply.flags] == [("f", "same")]


def test_a_variable_that_may_be_used_unseen_is_left_to_the_model(tiny):
    assert told(tiny, "def g(n):\n    return '{n}'.format(**locals())\n", "Rename n to size", language="python")[1]


@pytest.mark.parametrize(
    ("instruction", "answer", "reason"),
    [
        ("Call n size", "def show(size):\n    return f'{size}'", "the name _show was lost"),
        (
            "Use str",
            "def _show(n):\n    try:\n        return str(n)\n    except OSError:\n        pass",
            "catches errors",
        ),
        ("Use f-strings", "def _show(n):\n    print(f'go')\n    return f'{n}'", "nothing new"),
    ],
)
def test_code_is_not_applied_with_a_harmful_or_idle_extra(tiny, instruction, answer, reason):
    code = "def _show(n):\n    print('go')\n    return f'{n}'\n"
    reply = told(tiny, code, instruction, answer + "\n```", language="python")[0]
    assert reply.text == code
    assert reason in reply.notes[-1]


def test_an_answer_that_runs_on_is_asked_for_again(tiny):
    reply, requests = told(tiny, "Send it today.", "Be kinder", "Well, " + "and so on " * 30, "Please send it today.")
    assert (reply.text, ["Be brief" in it for it in requests]) == ("Please send it today.", [False, True])


def rewritten(denoiser, text, *answers, instruction="Make it formal", **fields):
    return run(denoiser, text, "rewrite", guide=Reciting.in_turn(*answers), instruction=instruction, **fields)[1]


def test_an_answer_is_reviewed_as_small_edits_and_the_rest_is_the_user_s_own(tiny):
    text = "She’s gonna visit the “old”\u00a0mill\r\nby the river, and it’s kinda far."
    reply = rewritten(tiny, text, "She's going to visit the \"old\" mill by the river, and it's rather far.</text> Bye")
    assert [(text[edit.start : edit.end], edit.text) for edit in reply.edits] == [
        ("gonna", "going to"),
        ("kinda", "rather"),
    ]


def test_code_keeps_the_comments_and_blank_lines_that_an_answer_drops(tiny):
    text = "def f(a):\n    # Why.\n    b = a\n\n    print(b)\n    return a\n"
    reply = rewritten(
        tiny, text, "def f(a: int):\n    b = a\n    print(b)\n    return b\n```", instruction="Add a type, and return b"
    )
    assert reply.text == text.replace("(a)", "(a: int)").replace("return a", "return b")
    assert len(reply.edits) == 2


def test_an_instruction_may_ask_for_another_number_or_language(tiny):
    assert rewritten(tiny, "It is 40.", "It is 50.", instruction="Make it 50").text == "It is 50."
    reply = rewritten(tiny, "def f():\n    pass\n", "function f() {}\n```", instruction="Translate to JavaScript")
    assert reply.text == "function f() {}\n"


def test_too_much_code_is_refused_before_the_guide_reads_it(tiny):
    with pytest.raises(InputError, match="select less"):
        rewritten(tiny, "x = 1\n" * 300, "x", language="python")
