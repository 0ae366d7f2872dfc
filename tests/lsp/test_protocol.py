import pytest

from lacuna.events import Edit
from lacuna.jobs.docstrings import docstrings
from lacuna.jobs.fill import fill
from lacuna.jobs.fix import fix
from lacuna.jobs.rewrite import rewrite
from lacuna.lsp.actions import USUAL_INSTRUCTIONS
from lacuna.lsp.buffer import Buffer
from lacuna.queueing import Urgency
from tests.helpers import BASE, Watched, wait_until
from tests.lsp.client import Client, span
from tests.scripted_jobs import parisian, script_proofread
from tests.unit.test_notebooks import notebook

ADD = "def add(a, b):\n    return a + b\n"


@pytest.fixture
def connect(share):
    """A client whose language server borrows this denoiser from a running server."""
    clients = []

    def to(denoiser, **options):
        share(denoiser)
        clients.append(Client("--model", "first", **options))
        return clients[-1]

    yield to
    for client in clients:
        client.close()


@pytest.fixture
def held(connect, tiny, tmp_path):
    """A client whose long fill has paused after two steps."""
    watched = Watched(tiny)
    watched.hold_after = 2
    client = connect(watched)
    document = client.open(tmp_path / "a.txt", "It was [[gap:40]] that night.")
    client.start(client.actions(document)["Fill the markers"])
    token = client.next("$/progress")["token"]
    wait_until(lambda: not watched.may_step.is_set())
    return client, watched, document, token


def sure_ones(client):
    """Without the hints, which are Proofread's flags."""
    return [each for each in client.next("textDocument/publishDiagnostics")["diagnostics"] if each["severity"] < 4]


def edits_of(client, action):
    client.start(action)
    (change,) = client.next("workspace/applyEdit")["edit"]["documentChanges"]
    assert change["textDocument"]["version"] == 1
    return change["edits"]


@pytest.mark.parametrize(("encoding", "column"), [("utf-16", 36), ("utf-8", 39), ("utf-32", 35)])
def test_positions_are_right_after_crlf_a_form_feed_and_astral_characters(connect, tiny, tmp_path, encoding, column):
    client = connect(parisian(tiny.vocabulary), encoding=encoding)
    assert client.offer["capabilities"]["positionEncoding"] == encoding
    document = client.open(tmp_path / "a b é.txt", "A\fB\r\n\r\nCafé 🦊, said he. France's capital: Rome.\r\n")
    actions = client.actions(document, (2, column), (2, column + 4))
    assert list(actions) == ["Refill the selection", "Proofread", *USUAL_INSTRUCTIONS[True]]
    (edit,) = edits_of(client, actions["Refill the selection"])
    assert (edit["range"], "Paris" in edit["newText"]) == (span((2, column), (2, column + 4)), True)


def test_nothing_is_served_before_initialize_and_a_client_gets_only_the_edits_that_it_declared(connect, tiny, tmp_path):
    client = connect(parisian(tiny.vocabulary), declares=None)
    early = client.open(tmp_path / "early.txt", "A [[gap]].")
    place = {"textDocument": early, "range": span((0, 0)), "context": {"diagnostics": []}}
    for method, params in [("textDocument/codeAction", place), ("shutdown", {}), ("other", {})]:
        assert client.response(client.ask(method, **params))["error"]["code"] == -32002
    client.initialize({})
    assert (client.actions(early), client.heard) == ({}, [])
    assert client.response(client.ask("initialize", capabilities={}))["error"]["code"] == -32600
    document = client.open(tmp_path / "a.txt", "France's capital: [[gap:word]].")
    client.start(client.actions(document)["Fill the markers"])
    edit = client.next("workspace/applyEdit")["edit"]
    assert (list(edit), list(edit["changes"])) == (["changes"], [document["uri"]])


def test_the_text_goes_on_from_a_cursor_or_from_past_the_last_character(connect, tiny, tmp_path, monkeypatch):
    def write_shape(job, options):
        (gap,) = options.gaps_in(job.original)
        yield job.reply([Edit(gap.start, gap.end, gap.shape, 1.0)])

    monkeypatch.setitem(vars(fill), "run", write_shape)
    client = connect(tiny)
    document = client.open(tmp_path / "a.md", "It rained. We left.\r\n")
    for cursor, place in [(10, 10), (18, 19), (19, 19)]:
        edits = edits_of(client, client.actions(document, (0, cursor))["Continue from here"])
        assert edits == [{"range": span((0, place)), "newText": "continue"}]


def test_an_edit_is_small_and_never_splits_a_line_end():
    buffer = Buffer("untitled:1", 3, "one two\r\nthree", None, "utf-16")
    for new, expected in [("one 2\r\nthree", ("0:4-0:7", "2")), ("one two\nthree", ("0:7-1:0", "\n"))]:
        (edit,) = buffer.edit([Edit(0, 14, new, 1)], is_versioned=True).document_changes[0].edits
        assert (repr(edit.range), edit.new_text) == expected


@pytest.mark.slow
def test_an_action_works_with_real_models_of_its_own(tmp_path):
    client = Client("--model", BASE, options={"steps": 4})
    document = client.open(tmp_path / "a.txt", "The capital of France is [[gap:word]].")
    (edit,) = edits_of(client, client.actions(document)["Fill the markers"])
    assert edit == {"range": span((0, 25), (0, 37)), "newText": "Paris"}
    client.close()


def test_each_other_action_works_on_its_own_part_of_the_text(connect, tiny, tmp_path, monkeypatch):
    def mark_selection(job, options):
        yield job.reply([Edit(*job.original_selection, "DOC", 1.0)])

    script_proofread(monkeypatch)
    monkeypatch.setitem(vars(docstrings), "run", mark_selection)
    monkeypatch.setitem(vars(docstrings), "keeps", None)
    client = connect(tiny)
    document = client.open(tmp_path / "a.py", "def other():\n    pass\n\n\n" + ADD.replace("(a, b):", "(a, b)"))
    (mend,) = edits_of(client, client.actions(document, (4, 6))["Fix this function"])
    assert mend == {"range": span((4, 13)), "newText": ":"}
    document = client.open(tmp_path / "b.py", ADD)
    assert edits_of(client, client.actions(document, (1, 6))["Add a docstring"])[0]["range"] == span((1, 0), (1, 16))
    document = client.open(tmp_path / "c.md", "We went to the libary.")
    assert [edit["newText"] for edit in edits_of(client, client.actions(document)["Proofread"])] == ["library"]
    document = client.open(tmp_path / "d.ipynb", text := notebook([("markdown", "We went to the libary.")]))
    at = text.index("libary")
    assert edits_of(client, client.actions(document)["Proofread"]) == [
        {"range": span((0, at), (0, at + 6)), "newText": "library"}
    ]


@pytest.mark.parametrize("has_lists", [True, False])
def test_an_instruction_is_chosen_or_typed_with_or_without_lists(connect, tiny, tmp_path, monkeypatch, has_lists):
    def write_instruction(job, options):
        yield job.reply([Edit(*job.original_selection, options.instruction, 1.0)])

    monkeypatch.setitem(vars(rewrite), "run", write_instruction)
    client = connect(tiny, window={"showMessage": {}} if has_lists else None)
    document, client.choice = client.open(tmp_path / "a.md", "Hello."), {"title": "Make it shorter"}
    action = client.actions(document, (0, 1), (0, 2))["Edit by instruction" if has_lists else "Make it shorter"]
    assert edits_of(client, action) == [{"range": span((0, 0), (0, 6)), "newText": "Make it shorter"}]
    assert any(message.get("method") == "window/showMessageRequest" for message in client.heard) == has_lists
    client.result(client.ask("workspace/executeCommand", command="lacuna.addInstruction", arguments=["Be brief"]))
    assert edits_of(client, client.actions(document)["Be brief"])[0]["newText"] == "Be brief"


@pytest.fixture
def suggesting(monkeypatch):
    def suggest(job, options):
        at = job.original.index("+")
        yield job.reply([], [Edit(at, at + 1, "-", 0.6), Edit(at, at + 1, "*", 0.2)])

    monkeypatch.setitem(vars(fix), "run", suggest)


def test_a_suggestion_is_made_only_when_it_is_picked_from_the_list(connect, tiny, tmp_path, suggesting):
    client = connect(tiny, window={"showMessage": {}})
    action = client.actions(client.open(tmp_path / "a.py", ADD))["Fix this function"]
    client.start(action)
    best, client.choice = client.next("window/showMessageRequest")["actions"]
    assert best["title"] == "Line 2: change '+' to '-' (60%)"
    assert edits_of(client, action) == [{"range": span((1, 13), (1, 14)), "newText": "*"}]


def test_without_lists_suggestions_are_quick_fixes_and_only_a_likely_one_comes_on_save(
    connect, tiny, tmp_path, suggesting
):
    client = connect(tiny, options={"diagnostics": ["fix"]})
    client.start(client.actions(document := client.open(tmp_path / "a.py", ADD))["Fix this function"])
    assert len(client.next("textDocument/publishDiagnostics")["diagnostics"]) == 2
    fixes = [(title, it["isPreferred"]) for title, it in client.actions(document, (1, 13)).items() if "edit" in it]
    assert fixes == [("change '+' to '-'", True), ("change '+' to '*'", False)]
    client.tell("textDocument/didSave", textDocument=document)
    assert [each["code"] for each in client.next("textDocument/publishDiagnostics")["diagnostics"]] == ["bug"]


@pytest.mark.parametrize("way", ["cancel", "change", "close"])
def test_an_action_is_answered_at_once_shows_progress_and_can_be_stopped(held, way):
    client, watched, document, token = held
    client.until(lambda message: "step" in message.get("params", {}).get("value", {}).get("message", ""))
    wait_until(lambda: watched.is_held)
    if way == "cancel":
        client.tell("window/workDoneProgress/cancel", token=token)
    elif way == "change":
        client.change(document, "It was [[gap:40]] that day.")
    else:
        client.tell("textDocument/didClose", textDocument=document)
    client.until(lambda message: message.get("params", {}).get("value") == {"kind": "end"})
    wait_until(lambda: watched.interruptions == 1)
    told = [message["params"]["message"] for message in client.heard if message.get("method") == "window/showMessage"]
    assert ["dropped" in message for message in told] == [True] * (way != "cancel")
    assert "workspace/applyEdit" not in [message.get("method") for message in client.heard]


def test_an_action_outlives_a_change_that_leaves_its_text_as_it_was(held, tmp_path):
    client, watched, document, _ = held
    client.change(document, "It was [[gap:40]] that night.")
    client.change(client.open(tmp_path / "b.txt", "A"), "B")
    client.actions(document)
    watched.may_step.set()
    assert client.next("workspace/applyEdit")["edit"]["documentChanges"][0]["textDocument"]["version"] == 2


def test_a_completion_goes_ahead_of_a_long_job_and_reads_the_project(held, share, tmp_path):
    client, watched, *_ = held
    (tmp_path / ".git").mkdir()
    (tmp_path / "lacuna.toml").write_text("context = true")
    (tmp_path / "sums.py").write_text(ADD)
    document = client.open(tmp_path / "b.py", "from sums import add\nx = ")
    asked = client.ask(
        "textDocument/inlineCompletion",
        textDocument=document,
        position=span((1, 4))["start"],
        context={"triggerKind": 1},
    )
    wait_until(lambda: any(job.urgency == Urgency.TYPING for job in share.editor._queue._turns.waiting))
    watched.may_step.set()
    (item,) = client.result(asked)["items"]
    assert item["range"] == span((1, 4))
    client.next("workspace/applyEdit")
    read = ["def add(a, b)" in watched.vocabulary.decode(each[0][0]) for each in watched.reads]
    # The long job read its later blocks afterwards.
    assert (any(read), read[-1]) == (True, False)


def test_the_text_at_the_last_change_is_read_while_the_user_is_idle(connect, tiny, tmp_path):
    client = connect(watched := Watched(tiny))
    client.change(document := client.open(tmp_path / "a.py", "x = 1\n\nprint(y)\n"), "x = 1\ny = \nprint(y)\n")
    wait_until(lambda: watched.reads)
    assert watched.steps == 0
    place = {"textDocument": document, "position": span((1, 4))["start"], "context": {"triggerKind": 1}}
    client.result(client.ask("textDocument/inlineCompletion", **place))
    assert watched.reads[1] == watched.reads[0]


def test_diagnostics_come_on_save_once_they_are_asked_for(connect, tiny, tmp_path, monkeypatch):
    script_proofread(monkeypatch)
    client, text = connect(tiny), "We went to the libary. It is near the museuum and the staton."
    (tmp_path / "lacuna.toml").write_text('words = ["staton"]')
    document = client.open(tmp_path / "a.txt", text)
    client.tell("textDocument/didSave", textDocument=document)
    client.actions(document)
    assert client.heard == []

    client.tell("workspace/didChangeConfiguration", settings={"lacuna": {"diagnostics": True}})
    client.tell("textDocument/didSave", textDocument=document)
    found = sure_ones(client)
    assert [each["range"] for each in found] == [span((0, 15), (0, 21)), span((0, 38), (0, 45))]
    client.change(document, text.replace("libary", "library"))
    (left,) = sure_ones(client)
    (change,) = client.actions(document, (0, 40))["change 'museuum' to 'museum'"]["edit"]["documentChanges"]
    assert (change["textDocument"]["version"], change["edits"]) == (2, [{"range": left["range"], "newText": "museum"}])
    assert left["range"] == span((0, 39), (0, 46))

    code = client.open(tmp_path / "b.py", ADD.replace("):", ")"))
    client.tell("textDocument/didSave", textDocument=code)
    assert [each["code"] for each in sure_ones(client)] == ["bug"]


def test_wrong_requests_are_explained_and_the_server_goes_on(connect, tiny, tmp_path):
    client = connect(tiny, options={"diagnostics": "yes please"})
    assert "'diagnostics' is not valid" in client.next("window/showMessage")["message"]
    place = {"textDocument": {"uri": "untitled:1"}, "context": {"diagnostics": []}}
    for method, params in [
        ("textDocument/codeAction", {}),
        ("textDocument/codeAction", place | {"range": span((-1, 0))}),
        ("textDocument/inlineCompletion", {"position": "here"}),
        ("workspace/executeCommand", {"command": "lacuna.fill"}),
        ("workspace/executeCommand", {"command": "lacuna.other"}),
        ("workspace/executeCommand", {"command": "lacuna.addInstruction", "arguments": [1]}),
    ]:
        assert client.response(client.ask(method, **params))["error"]["code"] == -32602
    for body, number, code in [
        (b"{", None, -32700),
        (b"[]", None, -32600),
        (b'{"id": "a", "method": "shutdown"}', "a", -32600),
        (b'{"jsonrpc": "1.0", "id": "a", "method": "shutdown"}', "a", -32600),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "other"}', "a", -32601),
    ]:
        client.write(body)
        assert client.response(number)["error"]["code"] == code
    (closed := tmp_path / "closed.txt").write_text("A [[gap]].")
    assert client.actions({"uri": closed.as_uri()}) == {}
    client.start(client.actions(client.open(tmp_path / "a.txt", "A [[gap:wrod]]."))["Fill the markers"])
    assert "not a gap shape" in client.next("window/showMessage")["message"]
