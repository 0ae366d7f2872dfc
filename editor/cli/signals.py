"""Makes a request to end, or a closed terminal, stop a command as Ctrl-C does, so that it cleans up."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays so.
    numbers = [number for number in known if is_main and signal.getsignal(number) == signal.SIG_DFL]

    def stop(*_: object) -> None:
        # A closing terminal sends two, and the second must not cut the cleaning short.
        while numbers:
            signal.signal(numbers.pop(), signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
