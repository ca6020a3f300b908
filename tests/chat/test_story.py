"""The four memories, through the contract's own routes."""

from tests.people import work


def test_all_four_memories_learn_from_one_evening(ana, ben, model):
    model.will("chat", "Miso is a lovely name. I never give medical advice.")
    model.will("Found", {"facts": ["I'm vegetarian.", "My dog is called Miso."]})
    model.will("Topics", {"topics": [{"name": "sourdough", "category": "food"}, {"name": "Miso"}]})
    model.will("Drafted", {"question": "How did you first get into sourdough?"})

    ana.post("persona_chat", message="I'm vegetarian and my dog is called Miso. I've been getting into sourdough.")
    work()
    ana.post("persona_chat", message="What is my dog called?")

    assert "My dog is called Miso." in model.asked("chat")[-1]["messages"][-1]["content"]
    assert "I never give medical advice." in model.asked("chat")[-1]["messages"][0]["content"]
    assert [concept["id"] for concept in ana.get("interests")["concepts"]] == ["sourdough"]

    ana.run("agent", "run", "curiosity", "--force")
    [question] = ana.get("curiosity/questions")["questions"]
    ana.post("persona_chat", message="My neighbour gave me a starter.", replyToQuestionId=question["id"])

    assert "How did you first get into sourdough?" in model.prompt()
    assert ana.get("curiosity/questions")["questions"] == []
    assert ben.get("facts")["facts"] == ben.get("interests")["concepts"] == ben.get("search", q="Miso")["results"] == []
