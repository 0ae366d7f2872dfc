"""Which answers to an instruction are applied. No model is needed."""

import pytest

from lacuna.jobs.rewrite.doubts import doubts_about_code, doubts_about_prose
from lacuna.jobs.rewrite.prompts import Instructed
from lacuna.languages.detection import language_named
from lacuna.text.changes import changed_words

DOSE = "Give Sam 5 mg daily. Do not take it with food."
MEETING = "The meeting is on Tuesday in room 4. Sam can't make it, so Priya will take notes."
# Each holds the letters, or the word, of something that it does not ask for.
INNOCENT = [
    *("Fix the grammar", "Use an executive tone", "Make it less realistic", "Add some background"),
    *("Convert it to the past tense", "Double-check the commas", "Use at most 20 words", "Make it more human"),
    *("Make it formal, but keep the numbers and names", "Be polite, and do not round or shorten", "Cut the jargon"),
    *("Reword it without making it shorter", "Use short sentences", "Put it in plain English", "Make it happier"),
]


def reasons(old, new, instruction):
    return [doubt.reason for doubt in doubts_about_prose(old, changed_words(old, new, least_apart=2), instruction)]


@pytest.mark.parametrize("instruction", INNOCENT)
@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("5 mg", "50 mg", "5 mg became 50 mg"),
        ("5 mg", "5 g", "5 mg became 5 g"),
        ("5 mg", "six mg", "5 mg became six mg"),
        ("5 mg", "some", "the number 5 mg was lost"),
        ("daily", "3 times daily", "the number 3 times was made up"),
        ("Sam", "Tom", "Sam became Tom"),
        ("Sam", "him", "the name Sam was lost"),
        ("Do not take", "Take", "a negation was lost, which changes the meaning"),
        ("not ", "", "a negation was lost, which changes the meaning"),
    ],
)
def test_a_fact_changes_only_if_that_was_asked_for(instruction, old, new, reason):
    assert reasons(DOSE, DOSE.replace(old, new), instruction) == [reason]


@pytest.mark.parametrize(
    ("old", "new", "instruction", "reason"),
    [
        (DOSE, DOSE.replace("5", "50"), "Make it shorter", "5 mg became 50 mg"),
        (DOSE, DOSE.replace("5", "50"), "Change 5 to 6", "5 mg became 50 mg"),
        (DOSE, "Give Sam 5 mg with food.", "Make it shorter", "negation was lost"),
        (DOSE, DOSE.replace("Give", "Never give"), "Make it formal", "negation was added"),
        ("I can't come, and I won't pay.", "I can't come, and I will pay.", "Make it formal", "negation was lost"),
        ("Do not display it.", "Display it.", "Make it formal", "negation was lost"),
        ("Mix 5 mg and 50 ml.", "Mix 50 mg and 5 ml.", "Make it formal", "5 mg became 50 mg"),
        ("Do it soon.", "Do it soon, for Tom.", "Make it formal", "the name Tom was made up"),
        ("Michal called.", "Michael called.", "Fix the grammar", "Michal became Michael"),
        ("It costs 40 pounds.", "Il coûte 50 livres.", "Translate to French", "40 became 50"),
        ("She sat down.", "She sat down. [...] It rained.", "Make it formal", "talks about"),
    ],
)
def test_an_instruction_allows_only_its_own_change(old, new, instruction, reason):
    assert reason in reasons(old, new, instruction)[0]


@pytest.mark.parametrize(
    ("old", "new", "instruction"),
    [
        (MEETING, MEETING.replace("Tuesday", "Thursday"), "Change Tuesday to Thursday"),
        (MEETING, "The meeting is on Tuesday in room 4.", "Remove the last sentence"),
        (MEETING, "The meeting is on Tuesday. Priya will take notes.", "Make it shorter"),
        (MEETING, MEETING.replace("can't make it", "is unable to attend"), "Make it formal"),
        (MEETING, "La réunion a lieu mardi dans la salle 4. Sam ne peut pas venir.", "Translate to French"),
        (DOSE, DOSE.replace("5", "10"), "Double the dose"),
        (DOSE, DOSE.replace("5", "7.5"), "Make it 7.5 mg."),
        (DOSE, DOSE.replace("5", "five"), "Spell out the numbers"),
        (DOSE, "1. Give Sam 5 mg daily.\n2. Do not take it with food.", "Make it a list"),
        (DOSE, DOSE.replace("Do not take", "Take"), "Say the opposite"),
        ("See you on Wenesday.", "See you on Wednesday.", "Fix the spelling"),
        ("We cant come, and dont mind.", "We can't come, and don't mind.", "Fix the grammar"),
        ("It runs on oil, not gas.", "It runs on oil rather than gas.", "Make it formal"),
        ("Maya walked home.", "I walked home.", "Rewrite in the first person"),
        ("You cannot come.", "I'm sorry, but you cannot come.", "Soften it"),
        ("Hey, it's on the 4th. Sorry!", "Please note that it is on the 4th.", "Make it formal"),
    ],
)
def test_what_was_asked_for_raises_no_doubt(old, new, instruction):
    assert reasons(old, new, instruction) == []


@pytest.mark.parametrize(
    ("language", "old", "new", "instruction", "expected"),
    [
        ("python", "return '%8.2f s' % sec", "return f'{sec:8.2f} s'", "Use an f-string", []),
        ("python", "return '%8.2f s' % sec", "return f'{sec:.2f} s'", "Use an f-string", ["the number 8.2 was lost"]),
        ("python", "y = x * 1.2", "y = x * 1.5", "Fix the indentation", ["1.2 became 1.5"]),
        ("python", "y = x * 1.2", "y = x * 1.5", "Multiply by 1.5", []),
        ("python", "say('5 mg')", "say('50 mg')", "Cut the noise", ["5 became 50"]),
        ("python", "y = 1  # def f(a), for 30", "y: int = 1", "Add type hints", []),
        ("python", "def f(a=g(), b=1): ...", "def f(a=g(), c=1): ...", "Sort the imports", ["the name b was lost"]),
        ("java", "int f(int n) { return n; }", "int f(int m) { return m; }", "Tidy it", ["the name n was lost"]),
        ("js", "xs.forEach((x, i) => log(x));", "for (const x of xs) log(x);", "Use a for...of loop", []),
        ("js", "const f = (n) => n;", "const f = (count) => count;", "Use better names", []),
        ("python", "send('DELE %s' % n)", "send(f'DELE {n}')", "Use an f-string", []),
        ("python", "send('DELE %s' % n)", "send(f'DELETE {n}')", "Use an f-string", ["DELE became DELETE in a string"]),
        ("python", "print('Helo')", "print('Hello')", "Fix the typo", []),
        ("python", "n = self.size + 1", "n = 1 + size", "Swap the terms", ["the attribute size was lost"]),
        ("python", "n = self.size + 1", "n = 1 + self.size", "Swap the terms", []),
        ("python", "f(a)", "f(a or b)", "Remove the call", ["it adds code where it should remove some"]),
        ("python", "get_it(a[b])", "get_it(a.get(b))", "Drop the index", ["it adds code where it should remove some"]),
        ("python", "a.remove(b)", "print(b)\na.remove(b)", "Print b before removing it", []),
    ],
)
def test_code_keeps_its_numbers_and_its_signatures(language, old, new, instruction, expected):
    task = Instructed(instruction, old, language_named(language), "", "")
    assert [doubt.reason for doubt in doubts_about_code(task, new)] == expected
