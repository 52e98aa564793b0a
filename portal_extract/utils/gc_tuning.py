"""Python's cycle collector, tuned for processes that are ours alone. The API leaves its caller's as it is."""

import atexit
import gc


def collect_less_often() -> None:
    """Readers make many small objects and few cycles; at the default threshold a tenth of the time goes to looking."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # nor is a last look needed as the process ends
