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


def test_the_right_script_runs_and_its_environment_is_removed(converter, tmp_path):
    converter('test -f "$2" && basename "$2" > "$4"')
    first, second = tmp_path / "new/embedder.onnx", tmp_path / "new/judge.onnx"
    export.embedding_model(tmp_path / "source", first, tmp_path)
    export.judge(tmp_path / "source", second, tmp_path, Path("adapter"))

    assert [first.read_text().strip(), second.read_text().strip()] == ["embedding.py", "deberta.py"]
    assert not (tmp_path / "export").exists()


def test_a_shared_environment_stays_until_the_last_model_is_done(converter, tmp_path):
    converter('touch "$4"')
    with export.sharing_converter(tmp_path):
        export.embedding_model(tmp_path / "source", tmp_path / "model.onnx", tmp_path)
        assert (tmp_path / "export").exists()
    assert not (tmp_path / "export").exists()


def test_a_failure_names_its_log_and_leaves_nothing_else(converter, tmp_path):
    converter('echo half > "$4"; echo "unknown architecture" >&2; exit 1')
    target = tmp_path / "model.onnx"
    with pytest.raises(KithError, match=r"odd-model could not be converted.*export\.log"):
        export.embedding_model(tmp_path / "odd-model", target, tmp_path)
    assert "unknown architecture" in (tmp_path / "export.log").read_text()
    assert not target.exists()
    assert not (tmp_path / "export").exists()
