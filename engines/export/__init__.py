"""Safetensors to ONNX. That takes torch, so it happens in an environment that is then thrown away."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from engines import conda, progress
from engines.errors import KithError
from engines.locks import locked

# The scripts use torch's tracing exporter, which is deprecated: try a newer release before allowing it.
PACKAGES = [
    *("python 3.12.*", "pytorch-cpu >=2.9,<2.15", "onnx 1.*", "onnx-ir", "onnxruntime >=1.23,<2 *cpu"),
    *("safetensors <2", "transformers 5.*"),
]
DISK_SPACE = 3_000_000_000

_is_kept = ContextVar("is_kept", default=False)


def embedding_model(source: Path, target: Path, cache: Path, *, in_8_bits: bool = False) -> None:
    """Export the embedding model in the folder `source`."""
    _run("embedding.py", source, target, cache, "8" if in_8_bits else "32")


def judge(source: Path, target: Path, cache: Path, adapter: Path) -> None:
    """Export the judge that the model in the folder `source` makes with `adapter`."""
    _run("deberta.py", source, target, cache, adapter)


@contextmanager
def sharing_converter(cache: Path) -> Iterator[None]:
    """Within this, torch is installed once for however many models."""
    token = _is_kept.set(True)
    try:
        yield
    finally:
        _is_kept.reset(token)
    if (cache / "export").exists():
        with locked(cache / "export.lock"):
            shutil.rmtree(cache / "export", ignore_errors=True)


def _run(script: str, source: Path, target: Path, cache: Path, argument: str | Path) -> None:
    workshop, log = cache / "export", cache / "export.log"
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(cache / "export.lock"):
        # A failed installation is left in place, so that the next run need not download it all again.
        programs = conda.install(
            workshop / "converter",
            PACKAGES,
            label="the model converter",
            size=DISK_SPACE,
            downloads=workshop / "downloads",
        )
        command = [programs / "python", "-I", Path(__file__).with_name(script), source, target, argument]
        try:
            with progress.step(f"Converting {source.name}"), log.open("w") as output:
                subprocess.run(list(map(str, command)), stdout=output, stderr=output, check=True)
        except (subprocess.CalledProcessError, OSError) as error:
            target.unlink(missing_ok=True)
            raise KithError(f"{source.name} could not be converted to ONNX: {log} says why.") from error
        finally:
            if not _is_kept.get():
                shutil.rmtree(workshop)
