import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")


def loaded_once(load: Callable[P, T]) -> Callable[P, T]:
    """Like `functools.cache`, under which every thread that arrives during the first call would load its own copy."""
    cached, loading = cast(Callable[P, T], cache(load)), threading.Lock()

    @wraps(load)
    def loaded(*args: P.args, **kwargs: P.kwargs) -> T:
        with loading:
            return cached(*args, **kwargs)

    return loaded
