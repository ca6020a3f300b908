"""Programs from conda-forge, installed without conda."""

import asyncio
from pathlib import Path

from engines import progress
from engines.errors import KithError
from engines.files import require_space
from engines.locks import locked


def install(prefix: Path, specs: list[str], *, label: str, size: int, downloads: Path) -> Path:
    """Install `specs` at `prefix` unless that is done, and return their `bin` folder.

    Packages are kept in `downloads`, so an interrupted run carries on. `size` is the disk space needed.
    """
    # Installed programs hold their own path, so a marker stands in for an atomic rename.
    marker = prefix / ".installed"
    if not marker.exists():
        with locked(prefix.with_name(f"{prefix.name}.lock")):
            if not marker.exists():
                require_space(prefix, size, label)
                with progress.step(f"Installing {label}"):
                    asyncio.run(_install(prefix, specs, label, downloads))
                marker.touch()
    return prefix / "bin"


async def _install(prefix: Path, specs: list[str], label: str, downloads: Path) -> None:
    import rattler
    from rattler import exceptions

    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
    except exceptions.SolverError as error:
        raise KithError(f"conda-forge has no build of {label} for this machine.") from error
    except (exceptions.GatewayError, exceptions.InstallerError, exceptions.IoError) as error:
        raise KithError(
            f"{label} could not be installed: Kith needs the internet and free disk space on its first run, "
            "so check both and run this again."
        ) from error
