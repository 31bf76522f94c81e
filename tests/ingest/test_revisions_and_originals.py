import json

from django.urls import reverse

from ingest import store
from tests.support.formats import FILES, OUTLINE, RPC, SPANS, as_bytes, claude_lines, outline, zipped
from tests.support.markup import unwrapped
from tests.support.traces import benign, jsonl, trace

SESSION = claude_lines()


def test_a_log_that_has_grown_is_a_revision_and_an_older_copy_changes_nothing(project, upload):
    upload(project, SESSION[:2])
    upload(project, SESSION)
    older = upload(project, SESSION[:3])

    first, second = project.traces.order_by("pk")
    assert (first.current, second.current, second.replaces, second.family) == (False, True, first, first.family)
    assert (older.stored, older.duplicates, outline(store.load(second.pk))) == (0, 1, OUTLINE)


def test_a_sub_agent_of_the_same_session_is_its_own_trace(project, upload):
    upload(project, SESSION)
    upload(project, claude_lines(isSidechain=True, agentId="a1"))
    assert project.traces.filter(current=True).count() == 2


def test_spans_of_one_trace_in_several_files_come_together(project, upload):
    done = upload(project, zipped({"late.json": SPANS[2:], "early.json": SPANS[:2]}))
    assert (done.state, outline(store.load(project.traces.get(current=True).pk))) == ("done", OUTLINE)


def test_replicates_are_counted_within_each_file_of_an_archive(project, upload):
    done = upload(project, zipped({"a": jsonl([benign()] * 2), "b": jsonl([benign()] * 3)}))
    assert (done.stored, done.duplicates) == (3, 2)


def test_the_original_is_for_those_who_may_see_the_trace(lead, project, upload, add_member, page_client, api):
    upload(project, SESSION)
    upload(project, [odd := trace(user="\x00\ud83d")])
    log, native = project.traces.order_by("pk")

    download = page_client(lead).get(reverse("trace_original", args=[log.pk]))
    assert (download.content, download["Content-Disposition"][-6:]) == (jsonl(SESSION), ".jsonl")
    assert json.loads(api(lead).get(reverse("api:trace_original", args=[native.pk])).content) == odd
    assert page_client(add_member("rae")).get(reverse("trace_original", args=[log.pk])).status_code == 403


def test_the_page_and_the_api_show_what_was_rejected_and_skipped(lead, project, upload, page_client, api):
    log = as_bytes((*FILES["Claude Code", "session"], {"type": "<b>\x00\ud83d"})) + b'{"type": "us'
    done = upload(project, zipped({"logs/one.jsonl": log}))

    page = page_client(lead).get(reverse("upload", args=[done.pk])).content.decode()
    assert all(text in page for text in ("logs/one.jsonl", "cut off", "Claude Code", "“new-kind” lines", "&lt;b&gt;"))
    answer = api(lead).get(reverse("api:upload", args=[done.pk])).json()
    assert (answer["rejections"][0]["member"], answer["rejections"][0]["line"]) == ("logs/one.jsonl", 8)
    assert answer["skipped"]["“summary” lines"] == 1


def test_the_project_page_reports_a_new_upload_above_its_charts(lead, project, upload, page_client):
    upload(project, [benign(), benign(), {"messages": 1}])
    page = unwrapped(page_client(lead).get(reverse("project", args=[project.pk])))
    assert page.index("2 stored, 0 already here, 1 rejected") < page.index('id="figures"')


def test_an_mcp_log_with_times_grows_into_a_revision(project, upload):
    def log(day, messages):
        return "".join(f"2026-03-0{day}T10:00:0{at}Z [info] {json.dumps(each)}\n" for at, each in enumerate(messages))

    for text in (log(1, RPC[:1]), log(1, RPC), log(2, RPC)):
        upload(project, text.encode())

    first, grown, other = project.traces.order_by("pk")
    assert (grown.replaces, other.replaces, outline(store.load(grown.pk))) == (first, None, OUTLINE[1:3])
