import csv
import io

from django.db import connection
from django.test.utils import CaptureQueriesContext

from reviewer.models.timeline import Comment
from reviewer.studies.actions.design import close_study
from tests.support.studies import start


def test_every_kind_of_note_is_listed_with_its_quote_and_step(me, traces, lead, page_client):
    me.comment(traces[0], "Odd request")
    assert me.finding(traces[1], "  Gave up, far  too early ").status_code == 201
    me.triage(traces, state="escalated", note="Ask the owner")
    me.triage(traces[2:], tag="refunds")
    me.triage(traces[:1], state="dismissed")
    notes = me.list()["results"]
    assert [[note[key] for key in ("kind", "title", "text", "quote", "step", "traces")] for note in notes] == [
        ["tag", "refunds", "", "", None, 1],
        ["triage", "escalated", "Ask the owner", "", None, 3],
        ["finding", "Gave up, far too early", "It matters.", "Benedict", 0, 1],
        ["comment", "", "Odd request", "Adelaide", 0, 1],
    ]
    assert page_client(lead).get(notes[-1]["url"]).context["timeline"].asked.key == "/messages/0"


def test_a_name_that_hides_characters_is_refused(me, traces):
    assert me.finding(traces[0], "Fine\u202e").status_code == 400


def test_what_was_undone_or_untagged_is_no_note(me, traces):
    change = me.triage(traces, state="dismissed", note="Mistake")
    me.client.post(f"/api/v1/changes/{change['id']}/undo/")
    me.triage(traces, tag="maybe")
    me.triage(traces[:2], untag="maybe")
    assert [(note["title"], note["trace"], note["traces"]) for note in me.list()["results"]] == [
        ("maybe", traces[2].pk, 1)
    ]


def test_search_and_filters(me, noter, add_member, traces):
    me.group("Money", me.comment(traces[0], "Zahlung ÜBERFÄLLIG"))
    noter(add_member("ana", "analyst")).comment(traces[1], "Polite reply")
    me.triage(traces, tag="late-reply")
    assert me.texts(q="überfällig") == me.texts(theme="Money") == me.texts(themed=True) == ["Zahlung ÜBERFÄLLIG"]
    assert me.texts(q="benedict") == me.texts(author="ana") == me.texts(q="repl* -late") == ["Polite reply"]
    assert me.texts(kind="tag") == ["late-reply"]
    assert me.texts(q="%") == []


def test_pages_take_the_same_queries_however_many_notes(me, traces, project, lead, page_client):
    client = page_client(lead)

    def queries():
        with CaptureQueriesContext(connection) as made:
            assert client.get(f"/projects/{project.pk}/notes/").status_code == 200
        return len(made)

    me.comment(traces[0], "First")
    few = queries()
    cited = [["/messages/0/content", 0, 3]]
    Comment.objects.bulk_create(
        Comment(trace=traces[number % 3], author=lead, text=number, quote="", evidence=cited) for number in range(120)
    )
    for trace in traces:
        me.finding(trace, "Slow")
        me.triage([trace], tag="slow")
    assert queries() == few
    first = me.list()
    rest = me.client.get(first["next"]).json()
    assert len({note["id"] for note in first["results"] + rest["results"]}) == first["count"] == 127
    assert rest["next"] is None


def test_a_comment_from_an_earlier_release_gains_its_quote(me, traces):
    me.comment(traces[0], "Old")
    Comment.objects.update(quote=None)
    assert me.list()["results"][0]["quote"] == "Adelaide"


def test_the_export_follows_the_filter_and_starts_no_formula(me, traces):
    me.comment(traces[0], "=cmd()")
    me.triage(traces, tag="other")
    file = me.client.get(f"{me.root}/notes/download/?kind=comment").content.decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(file))
    assert (row["text"], row["quote"], row["trace_name"], row["kind"]) == ("'=cmd()", "Adelaide", "adelaide", "comment")
    assert len(me.client.get(f"{me.root}/notes/download/?file=jsonl").content.splitlines()) == 2


def test_a_blind_hides_notes_with_their_themes_and_counts(me, noter, add_member, project, traces):
    hidden = me.comment(traces[0], "Secret")
    me.group("Only hidden", hidden)
    me.group("Both", me.comment(traces[0], "Secret too"), me.comment(traces[1], "Open"))
    me.triage(traces, tag="shared")
    analyst = add_member("ana", "analyst")
    study = start(project, [analyst], project.traces.filter(pk=traces[0].pk), seats=1)
    blinded = noter(analyst)
    seen = blinded.list()
    assert seen["themes"] == {"Both": 1}
    assert [(note["trace"], note["traces"]) for note in seen["results"]] == [(traces[1].pk, 2), (traces[1].pk, 1)]
    assert blinded.post("notes/group", notes=[hidden], theme="Mine").status_code == 409
    assert blinded.post("notes/rename-theme", theme="Both", name="").status_code == 204
    close_study(study)
    assert blinded.list()["themes"] == {"Both": 1, "Only hidden": 1}


def test_triage_finds_a_trace_by_its_notes(me, traces):
    def found(words):
        rows = me.client.get(f"{me.root}/traces/", {"q": words, "state": "any"}).json()["results"]
        return sorted(row["id"] for row in rows)

    first, second, third = (trace.pk for trace in traces)
    me.comment(traces[0], "Très evasive")
    me.finding(traces[1], "Evasive answer")
    me.triage(traces[1:], state="escalated", note="Phone the vendor")
    assert found("evasive") == [first, second]
    assert found("tres") == found("evasive adelaide") == found("refund -vendor") == [first]
    assert found('"the vendor"') == [second, third]
