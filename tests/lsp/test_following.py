"""A rename in an editor is one edit of the workspace."""

import pytest

from tests.lsp.client import Client, span


@pytest.fixture(scope="module")
def client():
    yield (client := Client("--model", "none/needed", window={"showMessage": {}}))
    client.close()


def renaming(client, folder):
    """Of a function that an unsaved document and a closed file use."""
    for name in ("a.py", "unsaved.py", "pyproject.toml"):
        (folder / name).touch()
    (folder / "closed.py").write_bytes("import a\r\nprint('😀', a.total(), 'a.total')\r\n".encode("utf-8-sig"))
    client.open(folder / "unsaved.py", "\n\nfrom a import total\n")
    target = client.open(folder / "a.py", "def total():\n    return 1\n") | {"range": span((0, 5))}
    arguments = [target | {"instruction": "Rename total to cost"}]
    client.start({"command": {"command": "lacuna.instruct", "arguments": arguments}})
    return client.next("window/showMessageRequest")


def test_a_rename_reaches_open_and_closed_files_once_the_user_agrees(client, tmp_path):
    client.choice = None
    assert renaming(client, tmp_path)["message"] == "This also changes closed.py, unsaved.py."
    client.choice = {"title": "Change all 3 files"}
    renaming(client, tmp_path)
    changes = client.next("workspace/applyEdit")["edit"]["documentChanges"]
    assert {
        it["textDocument"]["uri"].rpartition("/")[2]: (it["textDocument"].get("version"), it["edits"]) for it in changes
    } == {
        "a.py": (1, [{"range": span((0, 4), (0, 9)), "newText": "cost"}]),
        "closed.py": (None, [{"range": span((1, 14), (1, 19)), "newText": "cost"}]),
        "unsaved.py": (1, [{"range": span((2, 14), (2, 19)), "newText": "cost"}]),
    }
    assert "Check closed.py:2 (total was left" in client.next("window/showMessage")["message"]
    assert not any(it.get("method") == "workspace/applyEdit" for it in client.heard)
