import pytest

from tests.archive.samples import as_json
from tests.people import command


@pytest.fixture
def bring(ana, tmp_path):
    """Import bytes, text or JSON by the command, and return its report."""

    def run(content, *options, name="file", status=0, who="ana"):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else as_json(data))
        return command("import", tmp_path / name, *options, "--user", who, status=status)

    return run


@pytest.fixture
def take(ana, tmp_path):
    """Export by the command, and return the file's bytes."""

    def run(name="export.zip", who="ana"):
        command("export", tmp_path / name, "--user", who)
        return (tmp_path / name).read_bytes()

    return run
