"""A fill that is held is written only when the user says so."""

import pytest

from tests.helpers import Ending
from tests.lsp.test_protocol import connect as connect
from tests.lsp.test_protocol import edits_of

REASON = "The fill at line 4 uses 'path', which Url does not have"


@pytest.fixture
def filling(connect, tiny, tmp_path):
    def start(**options):
        (tmp_path / "urls.py").write_text("class Url:\n    pass\n")
        client = connect(Ending(tiny.vocabulary, {"    return url.path": 1.0}), **options)
        document = client.open(tmp_path / "a.py", "from urls import Url\n\ndef show(url: Url):\n[[gap:line]]\n")
        return client, client.actions(document)["Fill the markers"]

    return start


def test_it_is_asked_about(filling):
    client, action = filling(window={"showMessage": {}})
    client.start(action)
    question = client.next("window/showMessageRequest")
    assert question["message"] == f"{REASON}."
    client.choice = question["actions"][0]
    assert "url.path" in edits_of(client, action)[0]["newText"]
    assert not any(message.get("method") == "workspace/applyEdit" for message in client.heard)


def test_without_lists_it_is_a_quick_fix(filling):
    client, action = filling()
    client.start(action)
    (diagnostic,) = client.next("textDocument/publishDiagnostics")["diagnostics"]
    assert diagnostic["message"].startswith(REASON)
