"""An in-place editor for code and prose, built on text diffusion. Only the names here are public."""

from lacuna.errors import InputError, LacunaError
from lacuna.events import Edit, Frame, Reply, Status
from lacuna.session import Lacuna

__all__ = ["Edit", "Frame", "InputError", "Lacuna", "LacunaError", "Reply", "Status"]
