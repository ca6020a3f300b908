"""From a model's name to a GGUF file in the cache."""

import re
from contextlib import suppress
from pathlib import Path

from engines.errors import KithError
from engines.files import build_once, fingerprint
from engines.local_model import splits

DESCRIPTIONS = ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"]
# The builds that these models' makers point to. Each is a third of the download, and needs no converting.
READY_MADE = {"HuggingFaceTB/SmolLM3-3B": "ggml-org/SmolLM3-3B-GGUF"}
# Best first: 4 bits are what a processor can run, fewer spoil the model, and 16 come after all of these.
PRECISIONS = ["q4_k_m", "q4", "q5", "q6", "q8", "q3", "q2"]
NOT_MODELS = ("mmproj", "imatrix.gguf")


def locate(name: str, cache: Path) -> Path:
    """Where the weights are, or will be.

    `name` is a repository, `repository:file.gguf`, `repository:Q4_K_M` or a path.
    """
    path = Path(name).expanduser()
    # Only folders are resolved, since llama.cpp finds the other parts of a split model by the name of its first.
    if path.is_file():
        return path.parent.resolve() / splits.parts_of(path.name)[0]
    if path.is_dir() and (found := _preferred([file.name for file in path.iterdir()])):
        return path.resolve() / found
    cached = _cached(name, cache)
    if cached.is_symlink() and cached.exists():
        return cached.resolve()
    return cached


def prepare(name: str, cache: Path) -> Path:
    if not locate(name, cache).exists():
        build_once(_cached(name, cache), lambda target: _obtain(name, cache, target))
    return locate(name, cache)


def _cached(name: str, cache: Path) -> Path:
    return cache / "language" / f"{Path(name.partition(':')[0]).name}-{fingerprint(name)}.gguf"


def _obtain(name: str, cache: Path, target: Path) -> None:
    from engines import hub
    from engines.local_model.conversion import check_supported, convert

    if Path(name).expanduser().is_dir():
        convert(Path(name).expanduser(), target)
        return
    if name.startswith(("/", ".", "~")):
        raise KithError(f"KITH_LOCAL_MODEL names {name}, which does not exist, so correct the path.")
    if name in READY_MADE:
        with suppress(hub.RefusedError):  # A mirror of the hub may hold only the original.
            _obtain(READY_MADE[name], cache, target)
            return
    repository, _, wanted = name.partition(":")
    files = hub.list_files(repository)
    if gguf := _chosen(repository, files, wanted):
        parts = splits.parts_of(gguf)
        first = hub.download(repository, parts, cache) / parts[0]
        if len(parts) == 1:
            first.rename(target)
        else:
            target.unlink(missing_ok=True)
            target.symlink_to(first.resolve())
        return
    descriptions = [file for file in DESCRIPTIONS if file in files]
    check_supported(hub.download(repository, descriptions, cache))
    shards = []
    for file in files:
        if file.endswith(".safetensors") and "/" not in file:
            shards.append(file)
    folder = hub.download(repository, shards, cache)
    convert(folder, target)
    for shard in shards:  # Three times the size of the result, and not needed again.
        (folder / shard).unlink()


def _chosen(repository: str, files: list[str], wanted: str) -> str | None:
    """`wanted` is a file's name, a precision such as Q4_K_M, or nothing."""
    if not wanted:
        return _preferred(files)
    if wanted in files and wanted.lower().endswith(".gguf"):
        return wanted
    precision = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}[.-]", re.IGNORECASE)
    matching = [file for file in files if precision.search(file)]
    if found := _preferred(matching):
        return found
    if best := _preferred(files):
        raise KithError(
            f"{repository} has no {wanted}, so set KITH_LOCAL_MODEL to {repository}:{best} or another file."
        )
    raise KithError(f"{repository} has no GGUF files, so take “:{wanted}” out of KITH_LOCAL_MODEL.")


def _preferred(files: list[str]) -> str | None:
    return min(sorted(filter(_is_model, files)), key=_rank, default=None)


def _is_model(file: str) -> bool:
    name = Path(file).name.lower()
    return name.endswith(".gguf") and not any(word in name for word in NOT_MODELS)


def _rank(file: str) -> int:
    for place, precision in enumerate(PRECISIONS):
        if precision in file.lower():
            return place
    return len(PRECISIONS)
