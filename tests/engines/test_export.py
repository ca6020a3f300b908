import os
from pathlib import Path

import platformdirs
import pytest

from engines import conda, embedder, export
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


@pytest.mark.skipif(not os.environ.get("KITH_TEST_EXPORT"), reason="downloads 1 GB: set KITH_TEST_EXPORT=1")
def test_a_model_with_only_safetensors_embeds_across_languages():
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    cache = Path(os.environ.get("KITH_CACHE") or platformdirs.user_cache_path("kith"))
    embedder.prepare(name, cache)
    dog, cachorro, taxes = embedder.Embedder(name, cache).passages(
        ["My dog sleeps all day.", "Meu cachorro dorme o dia todo.", "Taxes are due. " * 40]
    )
    assert dog @ cachorro > 0.9
    assert dog @ taxes < 0.3
