"""This process's models: set up once per cache, and opened on first use."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

from django.conf import settings

from core.inference import built_in, model_choice
from engines import embedder as embedders
from engines import export, memory
from engines import judge as judges
from engines.errors import NotReadyError
from engines.llm import chat_template
from engines.llm.profile import ModelProfile, Server, Traits
from engines.local_model import header, weights
from engines.local_model.server import ModelServer

# A command sets up whatever it needs. The web server and the workers leave that to `start`.
may_set_up = False

JUDGE_IDLE_SECONDS = 45

_opening = threading.Lock()
_closing: list[threading.Timer] = []
_open_embedder = cache(embedders.Embedder)
_open_judge = cache(judges.Judge)
_open_server = cache(ModelServer)
_joined: set[ModelServer] = set()


def embedder() -> embedders.Embedder:
    arguments = settings.KITH_EMBEDDING_MODEL, settings.KITH_CACHE
    _require("search model", embedders.locate(*arguments), lambda: embedders.prepare(*arguments))
    with _opening:
        return _open_embedder(*arguments)


def judge() -> judges.Judge:
    _require("judge", judges.locate(settings.KITH_CACHE), lambda: judges.prepare(settings.KITH_CACHE))
    with _opening:
        return _open_judge(settings.KITH_CACHE)


def close_judge_when_idle() -> None:
    """With the search model. A worker's copies hold over half a gigabyte, and nobody waits while they open again."""
    while _closing:
        _closing.pop().cancel()
    _closing.append(timer := threading.Timer(JUDGE_IDLE_SECONDS, _close_judge))
    timer.daemon = True
    timer.start()


def _close_judge() -> None:
    _open_judge.cache_clear()
    _open_embedder.cache_clear()
    memory.give_back()


def model_server() -> ModelServer:
    """The built-in model's server, running."""
    _require("language model", built_in.path(), lambda: weights.prepare(built_in.name(), settings.KITH_CACHE))
    server = _model_server()
    server.join()
    _joined.add(server)
    _leave(_joined - {server})  # The owner has chosen another.
    return server


def built_in_profile() -> ModelProfile:
    """From the model's file. Until that is in place, it is taken for a small one."""
    small = ModelProfile(needs_help=True, keeps_prefix=True, model=built_in.name(), server=Server.LLAMA_CPP)
    server = _model_server()
    if not server.weights.exists():
        return small
    model = header.read(server.weights)
    sized = small.amended(Traits(parameters=model.parameters, context=server.context))
    return sized.amended(chat_template.traits_of(model.chat_template))


def release_model_server() -> None:
    _leave(set(_joined))


def prepare_encoders() -> None:
    with export.sharing_converter(settings.KITH_CACHE):
        embedders.prepare(settings.KITH_EMBEDDING_MODEL, settings.KITH_CACHE)
        judges.prepare(settings.KITH_CACHE)


def missing_models() -> list[str]:
    paths = {
        "search model": embedders.locate(settings.KITH_EMBEDDING_MODEL, settings.KITH_CACHE),
        "judge": judges.locate(settings.KITH_CACHE),
    }
    if not model_choice.chosen():
        paths["language model"] = built_in.path()
    return [name for name, path in paths.items() if not path.exists()]


def is_ready() -> bool:
    """Whether a turn can be served."""
    return not missing_models() and bool(model_choice.chosen() or _model_server().is_healthy())


def _model_server() -> ModelServer:
    # The context that is set for a hosted model could be more than this machine can hold.
    choice = model_choice.for_background() if model_choice.chosen() else model_choice.for_chat()
    return _open_server(settings.KITH_HOME, built_in.path(), choice.overrides.context)


def _leave(servers: set[ModelServer]) -> None:
    for server in servers:
        server.leave()
        _joined.discard(server)


def _require(name: str, path: Path, prepare: Callable[[], object]) -> None:
    if not path.exists():
        if not may_set_up:
            raise NotReadyError(f"Kith is still setting up its {name}, so try again in a few minutes.")
        prepare()
