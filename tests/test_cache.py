import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine import cache


def test_no_thread_waits_for_another_that_computes_the_same():
    started, finish = threading.Event(), threading.Event()
    with ThreadPoolExecutor(2) as pool:
        try:
            pool.submit(cache.remember, "one key", lambda: started.set() or finish.wait())
            assert started.wait(60)
            assert pool.submit(cache.remember, "one key", lambda: 7).result(60) == 7
        finally:
            finish.set()


def test_equal_content_shares_one_answer_that_nobody_can_change():
    doubled = cache.cached(lambda values: 2 * values)
    first = doubled(np.arange(3))
    assert doubled(np.arange(3)) is first and doubled(np.arange(3.0)) is not first
    with pytest.raises(ValueError, match="read-only"):
        first[0] = 1
