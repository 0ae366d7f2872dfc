"""Failures whose message is one sentence for the user: what is wrong, and what to do."""


class LacunaError(Exception):
    """The request was sound, but could not be carried out."""


class InputError(LacunaError):
    """The text, an option or an argument is wrong."""


class DeviceError(LacunaError):
    """The denoiser's device failed. `cause` goes after the device's name in a sentence."""

    flag = "--model"

    def __init__(self, cause: str) -> None:
        advice = (
            f"close other programs that use it, or choose a smaller {self.flag} or --device cpu"
            if "memory" in cause
            else "try --precision float32 or --device cpu"
        )
        self.cause, self.advised = cause, f"{cause}; {advice}."
        super().__init__(f"The device {self.advised}")


class GuideDeviceError(DeviceError):
    flag = "--guide"
