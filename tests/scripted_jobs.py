"""Doubles for the tests of a surface, which are about files and messages, and not about a model's judgement."""

import re

from lacuna.events import Edit
from lacuna.jobs.proofread import proofread
from tests.helpers import Scripted

_SLIPS = {
    "libary": "library",
    "museuum": "museum",
    "staton": "station",
    "recieved": "received",
    "beautifull": "beautiful",
}


def script_proofread(monkeypatch):
    """It mends a few known slips in the selection, unless the dictionary has them."""

    def run(job, options):
        words = re.compile("|".join(_SLIPS)).finditer(job.original, *job.original_selection)
        slips = (word for word in words if word[0] not in (options.dictionary or ()))
        yield job.reply(Edit(*it.span(), _SLIPS[it[0]], 0.9, kind="spelling", reason="misspelt") for it in slips)

    monkeypatch.setitem(vars(proofread), "run", run)


def parisian(vocabulary):
    """A denoiser for which every token is " Paris"."""
    return Scripted(vocabulary, lambda texts, row: {" Paris": 0.99})
