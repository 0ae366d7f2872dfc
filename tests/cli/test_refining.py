"""`rewrite --interactive` as a conversation."""

import io
from pathlib import Path

import pytest

from lacuna import InputError
from lacuna.events import Edit, Flag
from lacuna.jobs.rewrite import rewrite
from tests.helpers import BASE

TEXT = "Hello.\r\na b c\r\nBye.\r\n"


@pytest.fixture
def converse(lacuna, tmp_path, monkeypatch):
    """An instruction names a letter to put in capitals. With a "?", that change is in doubt."""
    asked = []

    def run(job, options):
        told = [*(options.earlier or ()), options.instruction]
        asked.append((told, options.draft))
        if options.instruction == "too much":
            raise InputError("That is too much.")
        places = {it: TEXT.index(it[0], 8) for it in told}
        edits = [Edit(at, at + 1, it.upper(), 0.9) for it, at in places.items() if "?" not in it]
        flags = [Flag(at, at + 1, it[0].upper(), 0.9, "wording", "odd") for it, at in places.items() if "?" in it]
        reply = job.reply(edits)
        yield type(reply)(reply.text, reply.edits, reply.stats, flags=tuple(flags) or None)

    def call(*answers):
        (path := Path(tmp_path, "a.txt")).write_bytes(TEXT.encode())
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{it}\n" for it in answers)))
        status, _, err = lacuna("rewrite", path, "--lines", "2", "--instruction", "a", "--interactive", "--model", BASE)
        assert status == 0
        return path.read_bytes().decode().removeprefix("Hello.\r\n").removesuffix("\r\nBye.\r\n"), asked, err

    monkeypatch.setitem(vars(rewrite), "run", run)
    return call


def test_each_instruction_goes_with_the_earlier_ones_and_their_draft(converse):
    line, asked, err = converse("r b", "R  c", "a")
    assert (line, asked[1:]) == ("A B C", [(["a", "b"], "A b c\r\n"), (["a", "b", "c"], "A B c\r\n")])
    assert "Instruction 1: a\nInstruction 2: b\nInstruction 3: c\n\n    A B C\n" in err


def test_an_edit_that_was_refused_is_no_part_of_the_draft(converse):
    assert converse("r b", "n", "r c")[1][-1] == (["a", "b", "c"], "a B c\r\n")


@pytest.mark.parametrize(
    ("answers", "line"),
    [
        (["r b", "u", "a"], "A b c"),
        (["r b", "r c", "u 2", "a"], "A b C"),
        (["u 2", "r", "y"], "A b c"),
        (["u", "y"], "a b c"),
        (["r too much", "r b", "a"], "A B c"),
        (["r b"], "a b c"),
        (["r b?", "a"], "A b c"),
        (["r b?", "a", "y"], "A B c"),
        (["r b?", "q", "y"], "a b c"),
    ],
)
def test_what_is_taken_back_refused_or_in_doubt_is_not_written(converse, answers, line):
    assert converse(*answers)[0] == line
