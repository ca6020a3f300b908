"""What this machine was measured to do with the built-in model."""

import json
from dataclasses import asdict
from pathlib import Path

import psutil
from django.conf import settings

from core.inference import built_in, runtime
from engines.files import fingerprint, write_private
from engines.local_model import catalogue, header
from engines.local_model import speed as speeds
from engines.local_model.speed import Speed


def speed() -> Speed | None:
    try:
        return Speed(**json.loads(_path().read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None  # `start` then measures it again.


def measure() -> Speed:
    path, server = _path(), runtime.model_server()
    measured = speeds.measure(server.endpoint(), header.read(server.weights).size)
    write_private(path, json.dumps(asdict(measured)))
    return measured


def forget_speed() -> None:
    _path().unlink(missing_ok=True)


def memory() -> int:
    return psutil.virtual_memory().total


def advice(measured: Speed) -> str:
    """How long a reply will take, and whether another model would suit better."""
    text = (
        f"On this machine {catalogue.title_of(built_in.name())} begins a reply in about "
        f"{measured.first_sentence_seconds:.1f} seconds and ends it in about {measured.reply_seconds:.1f}."
    )
    suited = catalogue.suited_to(measured, memory())
    if settings.KITH_LOCAL_MODEL or suited.name == built_in.name():
        return text
    return f"{text} {suited.title} would suit it better."


def _path() -> Path:
    return Path(settings.KITH_HOME) / "run" / f"speed-{fingerprint(built_in.name())}.json"
