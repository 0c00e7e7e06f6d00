import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fstag.core.cancellation import Cancelled, cancellable, check_cancelled


def test_a_signal_stops_only_the_work_that_it_was_given_for():
    signal = threading.Event()
    with ThreadPoolExecutor(1) as other_thread:
        other_thread.submit(int).result()
        with cancellable(signal):
            check_cancelled()
            signal.set()
            other_thread.submit(check_cancelled).result()
            with pytest.raises(Cancelled):
                check_cancelled()
    check_cancelled()
