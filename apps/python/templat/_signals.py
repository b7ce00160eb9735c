"""The signals by which a user or a scheduler asks a command to stop."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

POLL_SECONDS = 0.05
_STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGHUP)


@contextmanager
def handling_stops(handler: Callable[[int, FrameType | None], object]) -> Iterator[None]:
    earlier = {number: signal.signal(number, handler) for number in _STOPPING
               if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN}  # nohup
    try:
        # The launcher holds them back while this package loads.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPPING)
        yield
    finally:
        for number, its_handler in earlier.items():
            signal.signal(number, its_handler)
