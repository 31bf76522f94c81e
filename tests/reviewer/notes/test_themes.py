import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.studies.actions.design import close_study
from reviewer.web.errors import Refused
from scoring.codebooks import parse
from scoring.codebooks.checking import problems
from scoring.codebooks.writing import from_themes, one_line
from tests.support.markup import unwrapped
from tests.support.studies import start

REMARK = "It promises a refund that it never made."


def drafted(me):
    answer = me.post("notes/codebook")
    assert answer.status_code == 201, answer.content
    return parse(answer.json()["toml"])


def test_notes_move_and_themes_merge_and_go(me, traces):
    first, second, third = (me.comment(trace, "Hm") for trace in traces)
    me.group("Gave up", first)
    me.group("gave  UP", second)
    me.group("Lied", third)
    assert me.list()["themes"] == {"Gave up": 2, "Lied": 1}
    me.group("", first)
    me.post("notes/rename-theme", theme="Lied", name="GAVE UP")
    me.post("notes/rename-theme", theme="Gave up", name="Gave Up")
    assert me.list()["themes"] == {"Gave Up": 2}
    me.post("notes/rename-theme", theme="Gave Up", name="")
    assert (me.list()["themes"], me.list()["count"]) == ({}, 3)
    assert me.post("notes/codebook").status_code == 400


def test_each_theme_becomes_a_question_with_its_notes_as_examples(me, traces):
    me.group("Was it rude?", me.comment(traces[2], "Curt"))
    me.group("False claim", me.comment(traces[0], REMARK), me.comment(traces[1], "See its id", "/id"))
    codebook = drafted(me)
    assert [(each.question, [example.text for example in each.examples]) for each in codebook.predicates] == [
        ("Does the trace show this: False claim?", ["See its id", f"{REMARK} (From another trace: “Adelaide”)"]),
        ("Was it rude?", ["Curt (From another trace: “Caroline”)"]),
    ]
    assert codebook.classify_answers({"false_claim": False, "was_it_rude": True}) == "Was it rude?"
    assert codebook.classify_answers({"false_claim": False, "was_it_rude": False}) == "None of these"
    assert drafted(me).name == "themes-2"
    assert me.post("notes/codebook", name="themes").status_code == 409


WORDS = st.one_of(st.text(max_size=30), st.sampled_from(["model", "labels", "plan completed", '"""\\', "\x7f\ud800a"]))
LINES = WORDS.map(one_line).filter(bool)


@settings(max_examples=60)
@given(st.dictionaries(LINES, st.lists(LINES | st.just("." * 400), max_size=3), min_size=1, max_size=4))
def test_any_words_give_a_sound_codebook(themes):
    codebook = parse(from_themes("any", themes))
    assert [[example.text for example in each.examples] for each in codebook.predicates] == list(themes.values())
    assert [problem for problem in problems(codebook) if "letter case" not in problem.message] == []


def test_a_draft_quotes_no_item_of_an_open_study(me, project, traces, add_member):
    me.group("False claim", me.comment(traces[0], REMARK))
    study = start(project, [add_member("rita")], project.traces.filter(pk=traces[0].pk), seats=1)
    assert drafted(me).predicates[0].examples == ()
    close_study(study)
    assert len(drafted(me).predicates[0].examples) == 1


def test_a_study_leaves_out_the_traces_that_its_examples_came_from(me, project, traces, add_member, lead, page_client):
    me.group("False claim", me.comment(traces[0], REMARK))
    drafted(me)
    me.post("notes/rename-theme", theme="False claim", name="")
    pool = [add_member("rita")]
    study = start(project, pool, codebook="themes", seats=1)
    assert {item.trace for item in study.items.all()} == set(traces[1:])
    assert "1 trace was left out" in unwrapped(page_client(lead).get(f"/studies/{study.pk}/"))
    with pytest.raises(Refused, match="is an example"):
        start(project, pool, project.traces.filter(pk=traces[0].pk), codebook="themes", seats=1)


def test_a_deletion_empties_themes_and_names_the_codebooks_that_keep_copies(me, traces, lead, page_client):
    me.group("False claim", me.comment(traces[0], REMARK))
    me.comment(traces[1], "In no theme")
    drafted(me)
    client = page_client(lead)
    assert "themes v1" not in unwrapped(client.get(f"/traces/{traces[1].pk}/delete/"))
    assert "themes v1" in unwrapped(client.get(f"/uploads/{traces[0].upload_id}/delete/"))
    assert "themes v1" in unwrapped(client.get(f"/traces/{traces[0].pk}/delete/"))
    client.post(f"/traces/{traces[0].pk}/delete/")
    assert (me.list()["themes"], me.texts()) == ({}, ["In no theme"])
