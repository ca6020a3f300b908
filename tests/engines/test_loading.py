import time
from concurrent.futures import ThreadPoolExecutor

from engines.loading import loaded_once


def test_threads_that_arrive_together_share_one_copy():
    @loaded_once
    def load(name):
        time.sleep(0.05)
        return [name]

    with ThreadPoolExecutor(8) as pool:
        copies = list(pool.map(load, ["en"] * 8))

    assert len(set(map(id, copies))) == 1
    assert load("pt") == ["pt"]
