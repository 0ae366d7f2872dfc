"""DreamOn: Dream, tuned to make a gap longer or shorter while it fills it."""

from pathlib import Path

from lacuna.model.denoiser import ResizeTokens
from lacuna.model.families.decoder import config_in
from lacuna.model.families.dream import Dream
from lacuna.model.runtime.hardware import Hardware


class DreamOn(Dream):
    def __init__(self, folder: Path, hardware: Hardware) -> None:
        super().__init__(folder, hardware)
        self.chat = None
        # Where the config is silent, it is the token after the mask, as in the published checkpoint.
        expand = config_in(folder).get("expand_token_id", self.vocabulary.mask + 1)
        self.resize_tokens = ResizeTokens(expand, delete=self.vocabulary.end[0])
