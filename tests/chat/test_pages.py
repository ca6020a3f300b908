import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.talk import markdown
from tests.people import work


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<img src="https://example.org/x.png" onerror="alert(1)">',
        "![x](https://example.org/x.png)",
        "[x](javascript:alert(1))",
        '<div hx-get="/logout/" hx-trigger="load">',
    ],
)
def test_markdown_can_run_nothing_and_load_nothing(text):
    html = markdown.render(text)
    assert not any(mark in html for mark in ("<script", "<img", "<div", 'href="javascript'))


def test_markdown_keeps_code_as_it_is():
    assert markdown.render("```\na < b\n```") == "<pre><code>a &lt; b\n</code></pre>\n"


def test_a_conversation_is_renamed_and_deleted_only_by_its_owner(ana, ben):
    conversation = ana.say("Hello").conversation
    assert ben.browser.post(f"/c/{conversation.pk}/delete/").status_code == 404
    assert "Plans" in ana.browser.post(f"/c/{conversation.pk}/change/", {"title": "Plans"}, follow=True).text
    ana.browser.post(f"/c/{conversation.pk}/delete/")
    assert ana.browser.get(f"/c/{conversation.pk}/").status_code == 404


def test_a_search_result_leads_to_its_message_in_a_long_conversation(ana):
    texts = [f"Entry {number} of the diary." for number in range(120)]
    texts[20] = "The lighthouse keeper waved."
    ana.post("messages", messages=[{"role": "user", "text": text, "sessionId": "s"} for text in texts], learn=False)
    found = ana.browser.get("/search/", {"q": "lighthouse"}).context["passages"][0].item
    page = ana.browser.get(found.get_absolute_url().partition("#")[0]).text
    assert f'id="message-{found.pk}"' in page
    assert "Go to the latest messages" in page


def test_the_number_of_queries_does_not_grow_with_the_messages(ana, model):
    def queries_after(*sentences):
        for sentence in sentences:
            model.will("Found", {"facts": [sentence]})
            conversation = ana.say(sentence, "s").conversation
            work()
        with CaptureQueriesContext(connection) as queries:
            ana.browser.get(conversation.get_absolute_url())
        return len(queries)

    few = queries_after("I work as a baker.", "I have a sister who is a baker too.")
    assert queries_after("I live in Porto.", "I play the cello.", "My cat is called Fig.") <= few
