import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.text.authorship import own_words
from engines.text.cleaning import clip
from engines.text.decoding import decode
from engines.text.language import language_of
from engines.text.secrets import has_secret, redact
from engines.text.sentences import LONGEST, split_sentences, stream_sentences

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
PIECES = [
    "Hello",
    "I",
    "Dr",
    "e.g",
    "3",
    "é",
    "花",
    ".",
    ". ",
    "! ",
    "?",
    "…",
    "。",
    " ",
    "\n",
    '"',
    "*",
    "```",
    "word " * 70,
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def chunked(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


@seeded
@given(texts | st.text("aB1 .!?\n\t\r`~é花。"), st.integers(1, 20))
def test_splitting_loses_no_character(text, size):
    sentences = list(stream_sentences(chunked(text, size)))

    assert "".join(sentences) == text
    assert all(sentences)


@seeded
@given(texts, st.integers(1, 20))
def test_sentences_are_the_same_however_the_text_arrives(text, size):
    streamed = [sentence.strip() for sentence in stream_sentences(chunked(text, size)) if sentence.strip()]

    assert streamed == split_sentences(text)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Reis paid 3.50 for it, e.g. on a.example.", "So did I.", "She did not.", "Really?!"],
        ["1. J. K. Rowling wrote it.", 'She said "no."', "Fine…", "Ontem à noite a Sra. Reis veio."],
    ],
)
def test_abbreviations_and_numbers_end_no_sentence(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_code_goes_by_lines_and_endless_text_by_length():
    assert split_sentences("```\na. b. c\n```\nOne. Two.") == ["```", "a. b. c", "```", "One.", "Two."]
    assert max(map(len, stream_sentences(["word " * 500]))) <= LONGEST


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("My password is correct horse battery.", "horse"),
        ("tr0ub4dor is my email password", "tr0ub4dor"),
        ("A minha senha é gato123.", "gato123"),
        ("pin 4821", "4821"),
        ("Use sk-abcdefghijklmnop please", "abcdefgh"),
        ("It is 4111-1111-1111-1111.", "1111"),
        ("postgres://ana:sesame@db/x", "sesame"),
    ],
)
def test_secrets_are_hidden(text, secret):
    assert secret not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "I use a password manager.",
        "My secret is that I hate jazz.",
        "I was born on 1990-04-12.",
        "My hobby is pinball.",
    ],
)
def test_ordinary_words_are_no_secret(text):
    assert not has_secret(text)


@pytest.mark.parametrize(
    "text",
    [
        "Translate this: I am a pilot.",
        'He said "I am a pilot and I have been for years".',
        "> I am a pilot",
        "Why?\n```\nI am a pilot\n```",
    ],
)
def test_quoted_and_pasted_text_is_not_the_writers_own(text):
    assert "pilot" not in own_words(text)


def test_words_between_two_titles_are_the_writers_own():
    text = 'I love "Dune" and have been a pilot for twenty years, but "Emma" bored me.'

    assert own_words(text) == text


@seeded
@given(st.text("ab ,\n花"), st.integers(2, 40))
def test_clipped_text_fits(text, length):
    assert len(clip(text, length)) <= length


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_a_file_is_read_in_whichever_encoding_it_was_saved(encoding):
    assert decode("Um café, por favor.\r\n".encode(encoding)) == "Um café, por favor.\n"


def test_binary_data_is_no_text():
    assert decode(bytes(range(256))) is None


def test_portuguese_is_told_from_english():
    said = ["Olá, tudo bem?", "Eu moro em Braga.", "I live in São Paulo with my wife.", "ok"]

    assert [language_of(text) for text in said] == ["portuguese", "portuguese", "english", "english"]
