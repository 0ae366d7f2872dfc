"""Failures whose message is one sentence for the user: what is wrong, and what to do."""


class LacunaError(Exception):
    """The request was sound, but could not be carried out."""


class InputError(LacunaError):
    """The text, an option or an argument is wrong."""
