"""Failures whose message is one sentence for the user: what is wrong, and what to do."""

from lacuna.model.errors import InputError as InputError
from lacuna.model.errors import LacunaError as LacunaError


class NothingToDoError(InputError):
    """The text is binary, empty, or holds nothing for this job and model. In a folder, such a file is passed over."""


class NoneFoundError(LacunaError):
    """No version of the text passes the user's test."""


class UnavailableError(LacunaError):
    """Nothing is wrong with the request, and it may succeed later."""
