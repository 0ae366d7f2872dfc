"""Notes which lines of one Python file each test runs. It is run from that file's end, once, in a copy of the project.

So it runs in the user's own Python, which may be an old one, and imports only the standard library.
"""

import atexit
import json
import sys
import threading
from types import FrameType
from typing import Any


def record(filename: str, log: str) -> None:
    lines: "dict[str, set[int]]" = {}  # noqa: UP037

    def enter(frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename != filename:
            return None
        own = lines.setdefault(_test_around(frame), set())

        def note(frame: FrameType, event: str, _: object) -> Any:
            own.add(frame.f_lineno or 0)
            return note

        return note

    def save() -> None:
        with open(log, "a", encoding="utf-8") as file:
            print(json.dumps({test: sorted(own) for test, own in lines.items()}), file=file)

    atexit.register(save)
    threading.settrace(enter)
    sys.settrace(enter)


def _test_around(frame: "FrameType | None") -> str:
    while frame and not frame.f_code.co_name.startswith("test"):
        frame = frame.f_back
    return frame.f_code.co_name if frame else ""
