from lacuna.text.english import content_words, is_overshadowed, is_word, may_be_name


def test_british_spellings_are_words_and_their_lookalikes_are_not():
    assert all(map(is_word, ("colour", "Mould", "tyres", "manoeuvre", "travelled", "centre", "organisers")))
    assert not any(map(is_word, ("parametre", "unfourtunately", "appealling", "rigourous", "verison")))


def test_a_word_is_overshadowed_only_if_it_is_rare_and_a_key_from_a_common_one():
    assert all(map(is_overshadowed, ["wether", "manger", "untied", "pervious"]))
    assert not any(map(is_overshadowed, ["whether", "form", "abandonment", "wehter"]))


def test_content_words_meet_in_any_form_and_in_an_abbreviation():
    assert content_words("The cats were using their configuration") == content_words("cat use config")
    assert content_words("cat") != content_words("catch")


def test_a_capital_alone_does_not_make_a_name():
    words = ["Michael", "Sam", "Priya", "Wednesday", "Please", "Hope", "Her", "I", "michael"]
    assert list(filter(may_be_name, words)) == words[:4]
