"""Instructions that need no model are carried out rightly, or declined."""

import pytest

from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.jobs.rewrite.rules import by_rule
from lacuna.languages.detection import language_named


def ruled(instruction, text, language="prose", **around):
    return by_rule(Instructed(instruction, text, language_named(language), **around))


# What goes stands between < and >.
@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("last sentence", "The report is late. I will send it on Friday.< Call me if that is a problem>"),
        ("last sentence", "It is late. Sorry.<\n\nCall me if that is a problem>"),
        ("last sentence", "Hi Al,\n\nIt is late.< Ask Dr. Lee.>\n\nThanks,\nJo"),
        ("last sentence", "It is late.< Run `a. B` or see [the list](a.md).>\n\n```\nIt is. Code.\n\nMore.\n```"),
        ("last sentence", "**It is late.**< *Call me.*>"),
        ("first sentence", "# Is it late?\n\n<It is. >Call me."),
        ("first sentence", "# Report\n<It is late. >Call me."),
        ("second sentence", "It is late.< We sent it.>\n\nCall me."),
        ("second sentence", "It is late.\n\n<We sent it. >Call me."),
        ("last sentence", "报告迟了。<请给我打电话。>"),
        ("last paragraph", "It is late.\n\nWe need these.<\n\n- eggs\n- milk>"),
        ("last paragraph", "It is late.\n\nWe need:<\n\n1. Eggs.\n\n   Six of them.\n\n2. Milk.>"),
        ("last paragraph", "It is late.\n\nWe sent it.<\n\nCall me if that is a problem>"),
        ("last paragraph", "It is late.\n\nWe sent it.<\n\nWe need:\n- eggs\n- milk>"),
        ("last paragraph", "It is late.\n\nRun these.<\n\n- `a`\n- `b`>"),
        ("second paragraph", "We need:\n\n<- eggs\n- milk\n\n>Call me.\n\nSorry."),
        ("first paragraph", "# Why?\n\n<It is late.\n\n>Call me."),
    ],
)
def test_the_part_that_is_named_goes(part, text):
    head, rest = text.split("<")
    gone, tail = rest.split(">")
    assert ruled(f"Remove the {part}", head + gone + tail) == head + tail


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("last sentence", "It is late. Come at 5 p.m. Call me."),
        ("last sentence", "It is late. Ask Gen. Lee."),
        ("last sentence", "It is late. It came on Sept. 3 at noon."),
        ("last sentence", "It is late. We sent it\nCall me"),
        ("last sentence", 'It is late. He said, "Go. Do it now."'),
        ("last sentence", "It is late. (We sent it. Call me.)"),
        ("last sentence", "It is late. *We sent it. Call me.*"),
        ("last sentence", "It is late. We sent it.\n\n- eggs\n- milk"),
        ("last sentence", "It is late. We need:\n- eggs\n- milk"),
        ("last paragraph", "It is late.\n\nWe sent it.\n\n| a | b |\n|---|---|\n| c | d |"),
        ("last paragraph", "It is late.\n\nWe sent it.\n\nMany thanks"),
        ("first sentence", "The report\n\nIt is late. Call me."),
        ("first sentence", "> It is late.\n> Call me.\n\nSorry. Again."),
        ("last sentence", "It is late. We sent it.[2] Call me."),
        ("last sentence", "It is late. Call me. 🙂"),
        ("third sentence", "It is late. Call me."),
    ],
)
def test_a_part_that_is_in_doubt_is_left_to_the_model(part, text):
    assert ruled(f"Remove the {part}", text) is None


def test_removing_comments_leaves_data_and_strings():
    dump = "COPY a FROM stdin;\n1\tHe said -- go\n\\.\n"
    assert ruled("Remove the comments", f"-- Rows.\n{dump}", "sql") == dump
    assert (
        ruled("Remove the comments", '#define A "b /* c */ d"\nint e; // f', "c") == '#define A "b /* c */ d"\nint e;'
    )
