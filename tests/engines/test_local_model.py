import json
from dataclasses import replace

import gguf
import numpy as np
import pytest

from engines import bridge, embedder, hub
from engines.errors import KithError
from engines.judge.tasks import BASE_MODEL
from engines.local_model import catalogue, conversion, header, server, weights
from engines.local_model.speed import Speed
from engines.pins import REVISIONS

GIGABYTE = 1_000_000_000
THIRTY_BILLION = header.Header(30 * GIGABYTE, 131072, "", 18 * GIGABYTE, 98304)


def write_model(path, tensors_per_file=0):
    writer = gguf.GGUFWriter(path, "llama", split_max_tensors=tensors_per_file)
    writer.add_context_length(8192)
    writer.add_block_count(3)
    writer.add_embedding_length(64)
    writer.add_head_count(4)
    writer.add_head_count_kv([1, 2, 1])
    writer.add_token_list(["a", "ü", "花"])
    writer.add_chat_template("{{ messages }}")
    for number in range(4):
        writer.add_tensor(f"layer.{number}", np.zeros((8, 32), dtype=np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
def repositories(monkeypatch):
    """Each repository's file names. A downloaded file holds its own name."""
    listed = {}

    def list_files(repository):
        if repository not in listed:
            raise hub.RefusedError(repository)
        return listed[repository]

    def download(repository, names, cache):
        folder = hub.folder_of(repository, cache)
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(name)
        return folder

    monkeypatch.setattr(hub, "list_files", list_files)
    monkeypatch.setattr(hub, "download", download)
    return listed


@pytest.mark.parametrize(("tensors_per_file", "first"), [(0, "m.gguf"), (2, "m-00001-of-00002.gguf")])
def test_a_header_describes_the_whole_model(tmp_path, tensors_per_file, first):
    write_model(tmp_path / "m.gguf", tensors_per_file)
    size = sum(file.stat().st_size for file in tmp_path.iterdir())

    assert header.read(tmp_path / first) == header.Header(4 * 8 * 32, 8192, "{{ messages }}", size, 4 * 3 * 2 * 16)


def test_a_missing_part_is_named(tmp_path):
    write_model(tmp_path / "m.gguf", 2)
    (tmp_path / "m-00002-of-00002.gguf").unlink()

    with pytest.raises(KithError, match=r"m-00002-of-00002\.gguf is missing"):
        header.read(tmp_path / "m-00001-of-00002.gguf")


@pytest.mark.parametrize("length", [0, 3, 30, 200])
def test_a_file_that_was_cut_short_gets_a_sentence(tmp_path, length):
    path = tmp_path / "m.gguf"
    write_model(path)
    path.write_bytes(path.read_bytes()[:length])

    with pytest.raises(KithError, match="not a whole GGUF model"):
        header.read(path)


@pytest.mark.parametrize(
    ("model", "gigabytes", "context"),
    [
        (THIRTY_BILLION, 64, 32768),
        (THIRTY_BILLION, 24, 14336),
        (THIRTY_BILLION, 16, 4096),
        (replace(THIRTY_BILLION, context=8192), 64, 8192),
        (replace(THIRTY_BILLION, parameters=3 * GIGABYTE), 64, 4096),
    ],
)
def test_the_context_suits_the_model_and_the_memory(model, gigabytes, context):
    assert server.context_for(model, gigabytes * GIGABYTE) == context


@pytest.mark.parametrize(
    ("files", "suffix", "chosen"),
    [
        (["m-BF16.gguf", "m-Q8_0.gguf"], "", "m-Q8_0.gguf"),
        (["m-IQ4_XS.gguf", "m-Q4_0.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf"], "", "m-Q4_K_M.gguf"),
        (["imatrix.gguf", "mmproj-Q8_0.gguf", "m-f16.gguf"], "", "m-f16.gguf"),
        (["m-Q4_K_M.gguf", "m.q8_0.gguf"], ":Q8_0", "m.q8_0.gguf"),
        (["m-BF16.gguf", "m-F16.gguf"], ":f16", "m-F16.gguf"),
        (["m-Q4_K_M.gguf", "other.gguf"], ":other.gguf", "other.gguf"),
    ],
)
def test_the_file_is_chosen_by_its_precision(repositories, tmp_path, files, suffix, chosen):
    repositories["some/model"] = files

    assert weights.prepare(f"some/model{suffix}", tmp_path).read_text() == chosen


def test_a_precision_that_is_not_there_is_answered_with_one_that_is(repositories, tmp_path):
    repositories["some/model"] = ["m-Q8_0.gguf"]

    with pytest.raises(KithError, match=r"has no Q4_K_M, so set KITH_LOCAL_MODEL to some/model:m-Q8_0\.gguf"):
        weights.prepare("some/model:Q4_K_M", tmp_path)


def test_a_split_model_is_fetched_whole_and_keeps_its_names(repositories, tmp_path):
    parts = ["m-00001-of-00002.gguf", "m-00002-of-00002.gguf"]
    repositories["some/model"] = ["m-Q8_0.gguf", *(f"Q4_K_M/m-Q4_K_M{part[1:]}" for part in parts)]
    first = weights.prepare("some/model:Q4_K_M", tmp_path)

    assert first == weights.locate("some/model:Q4_K_M", tmp_path)
    assert first.name == "m-Q4_K_M-00001-of-00002.gguf"
    assert first.with_name("m-Q4_K_M-00002-of-00002.gguf").exists()


def test_any_part_of_a_split_model_on_disk_stands_for_the_first(tmp_path):
    write_model(tmp_path / "m.gguf", 2)

    for name in (tmp_path, tmp_path / "m-00002-of-00002.gguf"):
        assert weights.locate(str(name), tmp_path / "cache") == tmp_path / "m-00001-of-00002.gguf"


def test_a_ready_made_build_is_preferred(repositories, tmp_path):
    repositories[weights.READY_MADE[catalogue.DEFAULT.name]] = ["ready-Q4_K_M.gguf"]

    assert weights.prepare(catalogue.DEFAULT.name, tmp_path).read_text() == "ready-Q4_K_M.gguf"


def test_without_one_the_original_is_converted_and_thrown_away(repositories, tmp_path, monkeypatch):
    repositories[catalogue.DEFAULT.name] = ["config.json", "model.safetensors"]
    monkeypatch.setattr(conversion, "check_supported", lambda folder: {})
    monkeypatch.setattr(conversion, "convert", lambda folder, target: target.write_text("converted"))

    assert weights.prepare(catalogue.DEFAULT.name, tmp_path).read_text() == "converted"
    assert list(tmp_path.rglob("*.safetensors")) == []


def test_another_family_is_not_converted(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama", "vocab_size": 128256}))

    with pytest.raises(KithError, match="converts only SmolLM2 and SmolLM3"):
        conversion.check_supported(tmp_path)


def test_every_model_that_kith_names_is_pinned():
    offered = [model.name.partition(":")[0] for model in catalogue.MODELS]

    assert {*offered, *weights.READY_MADE.values(), embedder.ENGLISH, bridge.MODEL, BASE_MODEL} <= set(REVISIONS)


@pytest.mark.parametrize(
    ("reading", "writing", "gigabytes", "suited"),
    [
        (6, 2, 16, catalogue.SMALLER),
        (22, 8, 16, catalogue.DEFAULT),
        (22, 8, 4, catalogue.SMALLER),
        (300, 40, 16, catalogue.LARGER),
        (300, 40, 8, catalogue.DEFAULT),
    ],
)
def test_the_largest_model_that_fits_and_is_quick_enough_suits_a_machine(reading, writing, gigabytes, suited):
    assert catalogue.suited_to(Speed(reading, writing, catalogue.DEFAULT.size), gigabytes * GIGABYTE) == suited
