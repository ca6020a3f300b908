from pathlib import Path

import pytest

from engines import conda, export
from engines.errors import KithError


@pytest.fixture
def converter(monkeypatch):
    """Installs a shell script in place of the environment's Python, which is called as `-I SCRIPT PATHS`."""

    def use(script):
        def install(prefix, specs, **details):
            python = prefix / "bin/python"
            python.parent.mkdir(parents=True)
            python.write_text(f"#!/bin/sh\n{script}\n")
            python.chmod(0o700)
            return python.parent

        monkeypatch.setattr(conda, "install", install)

    return use


@pytest.mark.parametrize(("adapter", "script"), [(None, "embedding.py"), (Path("adapter"), "deberta.py")])
def test_the_right_script_runs_and_its_environment_is_removed(converter, tmp_path, adapter, script):
    converter('test -f "$2" && basename "$2" > "$4"')
    target = tmp_path / "new/model.onnx"
    export.to_onnx(tmp_path / "source", target, tmp_path, adapter)
    assert target.read_text().strip() == script
    assert not (tmp_path / "export").exists()


def test_a_failure_names_its_log_and_leaves_nothing_else(converter, tmp_path):
    converter('echo half > "$4"; echo "unknown architecture" >&2; exit 1')
    target = tmp_path / "model.onnx"
    with pytest.raises(KithError, match=r"odd-model could not be converted.*export\.log"):
        export.to_onnx(tmp_path / "odd-model", target, tmp_path)
    assert "unknown architecture" in (tmp_path / "export.log").read_text()
    assert not target.exists()
    assert not (tmp_path / "export").exists()
