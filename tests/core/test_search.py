"""What a search finds, and in what order."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from tests.people import work

NOW = datetime(2025, 6, 18, 12, tzinfo=UTC)
LIFE = [
    "My dentist says I need a crown on a molar.",
    "We adopted a greyhound and named her Biscuit.",
    "I am saving up for a second-hand cello.",
    "The tomatoes on the balcony have blight.",
    "A minha irmã mudou-se para Braga e comprou dois apartamentos.",
]


@pytest.fixture(autouse=True)
def _today():
    with time_machine.travel(NOW):
        yield


def tell(person, *messages):
    """Unless it says otherwise, each message is the person's, in a sitting of its own."""
    rows = [{"text": each} if isinstance(each, str) else each for each in messages]
    rows = [{"role": "user", "at": (NOW - timedelta(200 + n)).isoformat()} | row for n, row in enumerate(rows)]
    person.post("messages", messages=rows, learn=False)


def found(person, text, **options):
    return [each["text"] for each in person.get("search", q=text, **options)["results"]]


@pytest.mark.parametrize(
    ("query", "place"),
    [("tooth trouble", 0), ("What is my dog called?", 1), ("musical instrument", 2), ("tomato", 3), ("apartamento", 4)],
)
def test_a_message_is_found_at_once_by_its_meaning_or_words(ana, query, place):
    tell(ana, *LIFE)
    assert found(ana, query)[0] == LIFE[place]


@pytest.mark.parametrize(
    ("query", "text"),
    [("花生", "我对花生过敏"), ("cafe", "We met at the café."), ("São", "Nasci em Sao Tome."), ("แมว", "ฉันชอบแมวมาก")],
)
def test_keywords_cross_accents_and_unspaced_scripts(ana, query, text):
    tell(ana, *LIFE, "我喜欢跑步", "ฉันไปทำงาน", text)
    assert found(ana, query)[0] == text


def test_a_rare_word_outweighs_a_common_one(ana):
    tell(ana, *(f"The meeting about item {n} ran late." for n in range(12)), "Zorvath brought biscuits.")
    assert found(ana, "Zorvath meeting")[0] == "Zorvath brought biscuits."


@pytest.mark.parametrize("query", ["Explain TCP handshakes", "Qual é a raiz quadrada de 144?", " ", "?!", "\0"])
def test_an_unrelated_query_finds_nothing(ana, query):
    tell(ana, *LIFE)
    assert found(ana, query) == []


@pytest.mark.parametrize("text", ["Why did the Bronze Age end?", "Good morning!", "ok thanks"])
def test_an_unrelated_message_or_a_greeting_puts_no_memory_in_the_prompt(ana, text):
    tell(ana, *LIFE, "Good morning, it is a fine day here.", "Ok thanks, that was really useful.")
    ana.post("facts", text="I am allergic to peanuts.")
    assert not ana.say(text).recalled.exists()


def test_who_spoke_decides_between_like_messages(ana):
    mine, yours = "Lisbon is best in spring.", "Lisbon is best in autumn."
    tell(ana, mine, {"text": yours, "role": "assistant"})
    assert found(ana, "What did I say about Lisbon?")[0] == mine
    assert found(ana, "What did you tell me about Lisbon?")[0] == yours


def test_a_name_picks_the_speaker_and_not_whoever_says_it(ana):
    wills, zoes = "My hobby is pottery.", "My hobby is fencing, Will."
    tell(ana, {"text": wills, "speaker": "Will"}, {"text": zoes, "speaker": "Zoë Hart"})
    assert found(ana, "What is Will's hobby?")[0] == wills
    assert found(ana, "Which hobby will zoe keep?")[0] == zoes
    assert found(ana, "What did Zoë say?")[0] == zoes


@pytest.mark.parametrize(
    ("when", "day"),
    [
        ("yesterday", "2025-06-17"),
        ("ontem", "2025-06-17"),
        ("last March", "2025-03-09"),
        ("on 2 March 2024", "2024-03-02"),
        ("in October", "2022-10-20"),
    ],
)
def test_when_decides_between_like_messages(ana, when, day):
    days = ["2025-06-17", "2025-05-01", "2025-03-09", "2024-03-02", "2022-10-20"]
    tell(ana, *({"text": "I cooked a curry.", "at": f"{each}T19:00:00Z"} for each in days))
    assert ana.get("search", q=f"What did I cook {when}?")["results"][0]["at"].startswith(day)


def test_a_day_is_the_persons_own_and_needs_no_topic(ana):
    ana.set(time_zone="Pacific/Auckland")  # There it is already the 19th.
    tell(ana, {"text": LIFE[0], "at": "2025-06-17T02:00:00Z"}, {"text": LIFE[1], "at": "2025-06-18T02:00:00Z"})
    assert found(ana, "What did we talk about yesterday?")[0] == LIFE[1]
    assert LIFE[1] in [each.passage.text for each in ana.say("What did we talk about yesterday?").recalled.all()]


def test_a_date_is_enough_for_a_search_with_a_vague_topic(ana):
    tell(ana, {"text": LIFE[3], "at": "2025-03-09T12:00:00Z", "externalId": "m1"})
    assert [each["externalId"] for each in ana.get("search", q="Any milestones last March?")["results"]] == ["m1"]


def test_a_passing_mention_of_today_does_not_bury_an_old_memory(ana):
    chatter = [{"text": f"Build {n} failed again.", "at": NOW.isoformat(), "sessionId": "work"} for n in range(20)]
    tell(ana, *LIFE, *chatter)
    assert LIFE[1] in found(ana, "Where could I walk the dog today?", k=3)


@pytest.mark.parametrize("session", ["evening", None])
def test_an_answer_is_found_through_its_question_however_the_turns_arrive(ana, session):
    tell(ana, *LIFE)
    turns = {"assistant": "Where did you go for your honeymoon?", "user": "Madeira, for two weeks."}
    for role, text in turns.items():
        ana.post("messages", messages=[{"role": role, "text": text, "sessionId": session}], learn=False)
    assert turns["user"] in found(ana, "honeymoon", k=2)


def test_a_turn_lends_nothing_to_another_sitting(ana):
    tell(ana, "Where did you go for your honeymoon?", "The printer is out of toner.")
    assert found(ana, "honeymoon") == ["Where did you go for your honeymoon?"]


def test_the_end_of_a_long_message_is_found(ana):
    tell(ana, *LIFE, "The committee met again. " * 200 + "The spare key is under the flowerpot.")
    work()
    assert "flowerpot" in found(ana, "Where is the spare key?")[0]


def test_a_fact_is_recalled_by_its_subject_and_not_by_its_stance(ana):
    for text in ("I would love to hear some good jazz.", "I avoid dairy.", "I really enjoy chess."):
        ana.post("facts", text=text)
    facts = ana.get("facts/recall", topic="I would love some good ideas for dessert")["facts"]
    assert facts[0]["text"] == "I avoid dairy."
    assert ana.get("facts/recall", topic="How does a jet engine work?")["facts"] == []


def test_a_fact_holds_its_own_among_messages(ana):
    tell(ana, *({"text": text, "at": NOW.isoformat()} for text in LIFE))
    ana.post("facts", text="I have a greyhound.")
    assert set(found(ana, "greyhound", k=2)) == {LIFE[1], "I have a greyhound."}


def test_a_word_brings_the_message_that_has_it_and_not_the_rest_of_its_sitting(ana):
    texts = [
        *LIFE[1:4],
        "The train was late again.",
        "My asthma is worse in spring.",
        "I finished the report.",
        LIFE[4],
    ]
    tell(ana, *({"text": text, "sessionId": "one", "at": NOW.isoformat()} for text in texts))
    assert found(ana, "asthma", k=20) == ["My asthma is worse in spring."]
    assert found(ana, "carburettor", k=20) == []


def test_a_broad_question_reaches_a_word_that_was_said_in_passing(ana):
    answers = ["After work I mostly go kayaking, when the bus is on time.", "On Sundays I do some knitting for fun."]
    tell(ana, *answers, "The invoice is overdue.", "My landlord raised the rent.")
    assert set(found(ana, "What are my hobbies?", k=2)) == set(answers)
