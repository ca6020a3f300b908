"""Safetensors to ONNX. That takes torch, so it happens in an environment that is then thrown away."""

import shutil
import subprocess
from pathlib import Path

from engines import conda, progress
from engines.errors import KithError
from engines.locks import locked

# The scripts use torch's tracing exporter, which is deprecated: try a newer release before allowing it.
PACKAGES = ["python 3.12.*", "pytorch-cpu >=2.9,<2.15", "onnx 1.*", "safetensors <2"]
EMBEDDING_PACKAGES = ["transformers 5.*"]
JUDGE_PACKAGES = ["onnxruntime 1.* *cpu"]
DISK_SPACE = 3_000_000_000


def to_onnx(source: Path, target: Path, cache: Path, adapter: Path | None = None) -> None:
    """Export the embedding model in the folder `source`, or the judge that it makes with `adapter`."""
    workshop, log = cache / "export", cache / "export.log"
    if adapter:
        script, packages, paths = "deberta.py", JUDGE_PACKAGES, [source, target, adapter]
    else:
        script, packages, paths = "embedding.py", EMBEDDING_PACKAGES, [source, target]
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(cache / "export.lock"):
        # A failed installation is left in place, so that the next run need not download it all again.
        programs = conda.install(
            workshop / Path(script).stem,
            PACKAGES + packages,
            label="the model converter",
            size=DISK_SPACE,
            downloads=workshop / "downloads",
        )
        try:
            with progress.step(f"Converting {source.name}"), log.open("w") as output:
                command: list[str | Path] = [programs / "python", "-I", Path(__file__).with_name(script), *paths]
                subprocess.run(command, stdout=output, stderr=output, check=True)
        except (subprocess.CalledProcessError, OSError) as error:
            target.unlink(missing_ok=True)
            raise KithError(f"{source.name} could not be converted to ONNX: {log} says why.") from error
        finally:
            shutil.rmtree(workshop)
