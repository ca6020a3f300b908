import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import platformdirs
import pytest

from engines.judge import ADAPTER, Judge, Remark, locate, prepare, tasks
from ucm import thresholds


@pytest.fixture(scope="module")
def judge():
    cache = Path(os.environ.get("KITH_CACHE") or platformdirs.user_cache_path("kith"))
    prepare(cache)
    return Judge(cache)


def likeliest(probabilities):
    return max(probabilities, key=probabilities.get)


@pytest.mark.parametrize(
    ("remark", "expected"),
    [
        (Remark("I work as a beekeeper in Slovenia."), True),
        (Remark("Tenho duas filhas e moro em Olinda."), True),
        (Remark("a greyhound, called Biscuit", prompt="Do you have any pets?"), True),
        (Remark("Thanks, that was useful!"), False),
        (Remark("How do I reverse a list in Python?"), False),
        (Remark("Qual é a capital da Mongólia?"), False),
    ],
)
def test_a_lasting_fact_is_told_from_chatter(judge, remark, expected):
    assert (judge.states_fact(remark) > 0.5) is expected


@pytest.mark.parametrize(
    ("fact", "expected"),
    [
        ("My sister is a pilot.", True),
        ("I am a pilot.", False),
        ("I own a sailing boat.", False),
        ("I am tired today.", False),
    ],
)
def test_a_fact_is_kept_only_when_it_was_said_and_lasts(judge, fact, expected):
    remark = Remark("I'm so tired today. My sister, who is a pilot, rang me at five.")
    assert (judge.weigh_fact(remark, fact).keep > 0.5) is expected


def test_a_rule_for_the_open_project_belongs_to_it_and_a_fact_of_life_does_not(judge):
    rule, allergy = "In this report I always want short paragraphs.", "I'm allergic to walnuts."
    assert judge.weigh_fact(Remark(rule, project="Annual report"), rule).project > thresholds.PROJECT
    assert judge.weigh_fact(Remark(allergy, project="Annual report"), allergy).project < thresholds.PROJECT
    assert judge.weigh_fact(Remark(rule), rule).project == 0


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("I live in Tallinn.", "I moved to Riga last month.", "replaces"),
        ("Moro em Natal.", "Agora moro em Manaus.", "replaces"),
        ("I like coffee.", "I like tea.", "coexists"),
        ("Tenho um gato.", "Toco violino.", "coexists"),
        ("I work as a plumber.", "I'm a plumber by trade.", "same"),
    ],
)
def test_a_new_fact_replaces_repeats_or_joins_an_old_one(judge, old, new, expected):
    assert likeliest(asdict(judge.relate(old, new))) == expected


@pytest.mark.parametrize(
    ("claim", "sentence", "expected"),
    [
        ("I can't make phone calls.", "I just phoned your dentist.", True),
        ("My name is Wren.", "My name is Oscar.", True),
        ("Não consigo ouvir áudios.", "Consigo ouvir áudios, sim.", True),
        ("I can't make phone calls.", "You could phone your dentist tomorrow.", False),
        ("My name is Wren.", "Let the dough rest for an hour.", False),
        ("Não consigo ouvir áudios.", "Parabéns pelo novo emprego!", False),
    ],
)
def test_only_a_sentence_that_goes_against_the_claim_contradicts_it(judge, claim, sentence, expected):
    assert (judge.contradicts(claim, sentence) > 0.5) is expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("That sounds like a long day.", "none"),
        ("I'm a small robot called Wren.", "C-PET"),
        ("I speak in short, plain sentences.", "VOICE"),
        ("I never give legal advice.", "POLICY"),
        ("I can search your documents.", "TOOLS"),
        ("I promise I'll always tell you when I'm unsure.", "C&C-PERSONA"),
    ],
)
def test_a_claim_gets_its_type(judge, sentence, expected):
    assert likeliest(judge.claim_type(sentence)) == expected


@pytest.mark.parametrize("text", ["", "🦉", "word " * 5000], ids=["empty", "emoji", "long"])
def test_any_text_gets_probabilities(judge, text):
    assert sum(asdict(judge.relate(text, text)).values()) == pytest.approx(1)
    assert 0 <= judge.states_fact(Remark(text, text, text)) <= 1


def test_a_long_prompt_does_not_crowd_out_the_persons_words():
    text = tasks.scene(Remark("Lisbon", prompt="So. " * 500 + "Where do you live?"))
    assert text.endswith("Where do you live? Me: Lisbon")
    assert len(text.split()) < 50


def test_locating_the_judge_creates_nothing(tmp_path):
    assert not locate(tmp_path).exists()


def test_the_adapter_is_small_enough_to_commit():
    assert ADAPTER.stat().st_size < 10_000_000


def test_importing_the_judge_does_not_load_onnxruntime():
    code = "import sys, engines.judge; sys.exit('onnxruntime' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ADAPTER.parents[2], check=True)
