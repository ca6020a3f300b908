"""Whether reading a file takes a time in proportion to its size: `python -m benchmarks.long_lines`."""

import base64
import random
import time

from benchmarks.harness import installation

MEGABYTE = 1_000_000


def files_of(size: int) -> dict[str, bytes]:
    letters = base64.b64encode(random.Random(0).randbytes(size * 3 // 4))
    return {
        "an embedded image": b"# Notes\n\n![](data:image/png;base64," + letters + b")\n\nThe end.",
        "one unbroken word": letters[: size // 3],
        "one line of words": b"the quick brown fox " * (size // 60),
    }


def seconds_to_read(data: bytes) -> float:
    from documents import readers

    started = time.process_time()
    readers.read("notes.md", data)
    return time.process_time() - started


if __name__ == "__main__":
    with installation():
        seconds_to_read(b"A first read loads the libraries.")
        small, large = files_of(MEGABYTE), files_of(10 * MEGABYTE)
        for name, data in small.items():
            once, tenfold = seconds_to_read(data), seconds_to_read(large[name])
            print(
                f"{name}: {len(data) / MEGABYTE:.1f} MB in {once:.3f} s, ten times as much in {tenfold / once:.1f}× that"
            )
