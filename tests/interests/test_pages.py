from itertools import combinations

import pytest

from interests import curation, graph, picture, structure
from interests.models import Concept, Edge, half_life
from tests.interests.garden import edges, link, plant, talk, weights

ADMIN = "/admin/interests/concept/"


def act(person, action, concepts, **values):
    chosen = [concept.pk for concept in concepts]
    return person.browser.post(ADMIN, {"action": action, "_selected_action": chosen, **values}, follow=True).text


def edit(person, concept, **values):
    return person.browser.post(f"{ADMIN}{concept.pk}/change/", {"label": concept.label, **values}, follow=True).text


def drawing(user):
    network = structure.network(user)
    return picture.draw(network, picture.coloured_groups(network))


def test_the_picture_links_each_of_the_persons_own_interests(ana, ben):
    jazz, _ = plant(ana, "jazz", "<b>opera</b>")
    page = ana.browser.get("/interests/").text

    assert f'href="{jazz.get_absolute_url()}"' in page
    assert "<b>opera" not in page
    assert "No interests yet" in ben.browser.get("/interests/").text


def test_size_follows_weight_and_colour_follows_community(ana):
    jazz, opera, rye, kefir = plant(ana, "jazz", "opera", "rye", "kefir")
    link(jazz, opera), link(rye, kefir)
    Concept.objects.filter(pk=jazz.pk).update(weight=5)
    dots = {dot.concept: dot for dot in drawing(ana.user).dots}

    assert dots[jazz].radius > dots[opera].radius
    assert dots[jazz].colour == dots[opera].colour != dots[rye].colour == dots[kefir].colour


@pytest.mark.parametrize("size", [1, 10, 1000])
def test_every_dot_is_in_the_frame_and_covers_no_other(ana, size):
    user = ana.user
    concepts = Concept.objects.bulk_create(
        Concept(user=user, slug=f"t{n}", label=f"Topic {n}", weight=1 + n % 7) for n in range(size)
    )
    Edge.objects.bulk_create(
        Edge(user=user, source=concepts[int(n**0.5)], target=concepts[n], weight=1) for n in range(4, size * 9 // 10)
    )
    drawn = drawing(user)

    assert len(drawn.dots) == size
    assert all(0 < dot.x < drawn.width and 0 < dot.y < drawn.height for dot in drawn.dots)
    assert all(abs(complex(a.x - b.x, a.y - b.y)) >= a.radius + b.radius - 1 for a, b in combinations(drawn.dots, 2))
    assert sum(bool(dot.label) for dot in drawn.dots) >= min(size, 15)


def test_a_large_graph_offers_a_closer_look_at_each_community(ana, monkeypatch):
    monkeypatch.setattr(picture, "MAX_LABELS", 3)
    jazz, opera, rye, kefir = plant(ana, "jazz", "opera", "rye", "kefir")
    link(jazz, opera), link(rye, kefir)
    assert f"?group={rye.pk}" in ana.browser.get("/interests/").text

    page = ana.browser.get(f"/interests/?group={rye.pk}").text
    assert [concept.get_absolute_url() in page for concept in (jazz, opera, rye, kefir)] == [False, False, True, True]


def test_an_interests_page_shows_its_sources_and_neighbours_to_its_owner_alone(ana, ben, model):
    message = talk(ana, model, "I love jazz and opera.", {"name": "jazz", "category": "music"}, "opera")
    plant(ana, "music")
    url = graph.require(ana.user, "jazz").get_absolute_url()
    page = ana.browser.get(url).text

    assert all(part in page for part in ("I love jazz", f"#message-{message.pk}", ">opera<", "Part of", ">music<"))
    assert ben.browser.get(url).status_code == 404


def test_the_api_pages_heaviest_first_and_gives_each_edge_once(ana):
    jazz, opera, chess = plant(ana, "jazz", "opera", "chess")
    link(jazz, opera, chess)
    Concept.objects.filter(pk=chess.pk).update(weight=3)
    pages = [ana.get("interests", limit=2, offset=offset) for offset in (0, 2)]

    assert [[concept["id"] for concept in page["concepts"]] for page in pages] == [["chess", "jazz"], ["opera"]]
    assert sum(len(page["edges"]) for page in pages) == 2


def test_the_admin_adds_renames_and_gives_aliases(ana, model):
    ana.browser.post(f"{ADMIN}add/", {"label": "pottery", "category": "crafts"})
    edit(ana, Concept.objects.get(), label="Ceramics", aliases="Clay Work, raku")
    talk(ana, model, "I love doing clay work.")

    assert weights(ana) == {"ceramics": 2}
    assert Concept.objects.get().aliases == ["clay-work", "pottery", "raku"]


def test_the_admins_form_refuses_a_taken_name_a_loop_and_a_strangers_interest(ana, ben):
    [music, jazz], [golf] = plant(ana, "music", "jazz"), plant(ben, "golf")
    curation.set_broader(jazz, [music])

    assert "merge the two" in edit(ana, music, label="Jazz")
    assert "merge the two" in edit(ana, music, aliases="jazz")
    assert "under itself" in edit(ana, music, broader=[jazz.pk])
    assert "related to itself" in edit(ana, music, related=[music.pk])
    assert "valid choice" in edit(ana, music, related=[golf.pk])


def test_the_admin_merges_only_the_persons_own(ana, ben):
    own, strangers = plant(ana, "pottery", "ceramics"), plant(ben, "golf")
    assert "two or more" in act(ana, "merge", [own[0], *strangers])
    assert "Merged into" in act(ana, "merge", own + strangers)
    assert (weights(ana), weights(ben)) == ({"pottery": 2}, {"golf": 1})


def test_the_admin_asks_for_a_parent_and_refuses_a_loop(ana):
    music, jazz = plant(ana, "music", "jazz")
    assert 'name="broader"' in act(ana, "reparent", [jazz])
    assert "Placed: 1" in act(ana, "reparent", [jazz], apply="1", broader=music.pk)
    assert "narrower than one" in act(ana, "reparent", [music], apply="1", broader=jazz.pk)
    assert (list(jazz.broader.all()), list(music.broader.all())) == ([music], [])


def test_the_admin_mutes_expires_and_forgets(ana):
    jazz, opera, chess = plant(ana, "jazz", "opera", "chess")
    link(jazz, chess)
    assert "chess" in ana.browser.get("/admin/interests/edge/").text

    act(ana, "mute", [jazz]), act(ana, "expire", [opera]), act(ana, "delete_selected", [chess], post="yes")
    assert (weights(ana), edges(ana), ana.get("interests/suggestions")["suggestions"]) == ({"jazz": 1}, {}, [])

    act(ana, "unmute", [jazz])
    assert len(ana.get("interests/suggestions")["suggestions"]) == 1


def test_a_person_sets_their_half_life_in_the_admin(ana, ben):
    ben.browser.post(ben.browser.get("/admin/interests/graph/").url, {"half_life": 30})
    assert (half_life(ana.user), half_life(ben.user)) == (90, 30)


def test_an_interest_is_muted_and_unmuted_on_its_page(ana):
    concept = graph.add(ana.user, "jazz")
    assert ">Unmute<" in ana.browser.post(f"/interests/{concept.pk}/mute/", follow=True).text
    assert ">Mute<" in ana.browser.post(f"/interests/{concept.pk}/mute/", {"unmute": ""}, follow=True).text


def test_the_chats_suggestions_hold_for_the_day_and_a_dismissed_one_goes(ana):
    Concept.objects.bulk_create(Concept(user=ana.user, slug=f"t{n}", label=f"Topic {n}", weight=3) for n in range(12))

    def shown():
        return [each.concept for each in ana.browser.get("/new/", follow=True).context["suggestions"]]

    first = shown()
    assert (len(first), shown()) == (4, first)
    ana.browser.post(f"/interests/{first[0].pk}/dismiss/")
    assert (len(shown()), first[0] in shown()) == (4, False)


def test_a_crowded_picture_shows_the_strongest_and_says_so(ana, monkeypatch):
    monkeypatch.setattr("interests.views.MOST_DRAWN", 2)
    Concept.objects.bulk_create(Concept(user=ana.user, slug=f"t{n}", label=f"T{n}", weight=n) for n in (1, 3, 2))
    response = ana.browser.get("/interests/")
    assert {dot.concept.label for dot in response.context["picture"].dots} == {"T3", "T2"}
    assert "the 2 strongest of" in response.text
