"""Working in a forked process, as under `multiprocessing` or a server that preloads. Threads do not survive a fork."""

import os
from collections.abc import Callable


def at_fork(**hooks: Callable[[], object]) -> None:
    """`os.register_at_fork`, on systems that can fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(**hooks)
