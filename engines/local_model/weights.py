"""From a model's name to a GGUF file in the cache."""

from pathlib import Path

from engines.errors import KithError
from engines.files import build_once, fingerprint

DESCRIPTIONS = ["config.json", "tokenizer.json", "tokenizer_config.json"]


def locate(name: str, cache: Path) -> Path:
    """Where the weights are, or will be. `name` is a repository, `repository:file.gguf` or a path."""
    path = Path(name).expanduser()
    if path.is_file():
        return path.resolve()
    if path.is_dir() and (found := _preferred([file.name for file in path.iterdir()])):
        return (path / found).resolve()
    return cache / "language" / f"{Path(name.partition(':')[0]).name}-{fingerprint(name)}.gguf"


def prepare(name: str, cache: Path) -> Path:
    return build_once(locate(name, cache), lambda target: _obtain(name, cache, target))


def _obtain(name: str, cache: Path, target: Path) -> None:
    from engines import hub
    from engines.local_model.conversion import check_supported, convert

    if Path(name).expanduser().is_dir():
        convert(Path(name).expanduser(), target)
        return
    if name.startswith(("/", ".", "~")):
        raise KithError(f"KITH_LOCAL_MODEL names {name}, which does not exist, so correct the path.")
    repository, _, chosen = name.partition(":")
    files = [chosen] if chosen else hub.list_files(repository)
    if gguf := _preferred(files):
        (hub.download(repository, [gguf], cache) / gguf).rename(target)
        return
    check_supported(hub.download(repository, DESCRIPTIONS, cache))
    shards = [file for file in files if file.endswith(".safetensors") and "/" not in file]
    folder = hub.download(repository, shards, cache)
    convert(folder, target)
    for shard in shards:  # Three times the size of the result, and not needed again.
        (folder / shard).unlink()


def _preferred(files: list[str]) -> str | None:
    """The 4-bit file if there is one, since that is what two cores can run."""
    candidates = sorted(file for file in files if file.lower().endswith(".gguf") and "mmproj" not in file)
    return min(candidates, key=lambda file: "q4" not in file.lower(), default=None)
