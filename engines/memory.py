import ctypes
import gc


def give_back() -> None:
    """Return freed memory to the system. glibc keeps what opening a model used, some 80 MB, until it is told."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
