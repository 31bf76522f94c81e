import gzip
import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from google.protobuf.json_format import Parse
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from ingest import ledger, limits, pacing, store
from ingest.readers.formats import spans
from reviewer.accounts.tokens import issue_token
from reviewer.projects.live import jobs, waiting
from reviewer.projects.live.actions import receive
from tests.support.formats import CHAT, GENAI, OUTLINE, PARTS, SPANS, chat, otlp, outline, span, text
from tests.support.traces import poisoned


@pytest.fixture
def send(lead, project, api):
    client = api(lead)

    def send(body, kind="application/json", **headers):
        body = body if isinstance(body, bytes) else json.dumps(otlp(body))
        answer = client.post(reverse("api:otlp", args=[project.pk]), body, content_type=kind, headers=headers)
        ledger.work()
        return answer

    return send


def current(project):
    return store.load(project.traces.get(current=True).pk)


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_the_sdk_exports_to_a_project(live_server, lead, project, compression):
    token = issue_token(lead, "agent", "uploads", project)
    endpoint = live_server.url + reverse("api:otlp", args=[project.pk])
    provider = TracerProvider()
    exporter = OTLPSpanExporter(endpoint, headers={"Authorization": f"Token {token}"}, compression=compression)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    tracer = provider.get_tracer("agent")
    with tracer.start_as_current_span("run") as root:
        for attributes in GENAI:
            tracer.start_span("step", attributes={key: text(value) for key, value in attributes.items()}).end()
    provider.shutdown()
    ledger.work()

    assert (current(project).id, outline(current(project))) == (f"{root.context.trace_id:032x}", OUTLINE)


def test_spans_that_come_late_twice_or_out_of_order_make_one_trace(project, send):
    for batch in (SPANS[2:], SPANS[:1], SPANS[2:], SPANS[1:2] * 2):
        assert send(batch).json() == {}

    assert outline(current(project)) == OUTLINE
    assert (project.uploads.get().state, project.pending_spans.count()) == ("done", 0)


def test_a_late_span_is_scored(project, send):
    send(SPANS)
    send([span(4, chat(PARTS, []) | {"gen_ai.tool.definitions": poisoned()["tools"]})])
    assert [bool(each.risk) for each in project.traces.order_by("pk")] == [False, True]


def test_the_spans_of_a_large_run_wait_under_one_job_and_make_one_revision(project, send, monkeypatch):
    for module in (pacing, waiting):
        monkeypatch.setattr(module, "LONGEST_PAUSE", timedelta(days=1))
    monkeypatch.setattr(pacing, "PAUSE_PER_MB", timedelta(days=100))
    send([span(1, GENAI[0] | {"padding": "x" * pacing.SMALL_BYTES})])
    for late in SPANS[1:]:
        send([late])
    send([span(1, GENAI[0], traceId="f" * 32)])

    large, small = project.traces.order_by("pk")
    assert (large.steps, small.external_id, project.pending_spans.count()) == (2, "f" * 32, 2)
    assert project.jobs.get().available_at == large.created + timedelta(days=1)

    project.traces.update(created=timezone.now() - timedelta(days=1))
    project.jobs.update(available_at=timezone.now())
    ledger.work()
    assert outline(store.load(project.traces.get(replaces=large, current=True).pk)) == OUTLINE
    assert (project.pending_spans.count(), project.jobs.count()) == (0, 0)


@pytest.mark.parametrize(("megabytes", "seconds"), [(0.25, 0), (1, 4), (64, 30)])
def test_the_pause_grows_with_a_run_up_to_a_bound(megabytes, seconds):
    assert pacing.pause_after(int(megabytes * limits.MB)) == timedelta(seconds=seconds)


def test_spans_outlast_workers_that_were_down_for_long(project):
    for trace_id in "ab":
        receive(project, list(spans.find(otlp([span(1, GENAI[0], traceId=trace_id * 32)])["resourceSpans"])))
    project.pending_spans.update(received=timezone.now() - 2 * jobs.PATIENCE)
    ledger.work()

    assert (project.traces.count(), project.uploads.get().skipped) == (2, {})


def test_spans_with_no_model_call_wait_and_then_expire(project, send, monkeypatch):
    send([span(9, {"http.method": "GET"})])
    assert (project.traces.count(), project.pending_spans.count()) == (0, 1)

    monkeypatch.setattr(jobs, "PATIENCE", timedelta(0))
    send([span(8, {})])
    assert project.uploads.get().skipped == {"spans of traces with no model call or tool run": 2}


def test_a_span_without_ids_is_refused_alone(project, send):
    answer = send(
        gzip.compress(json.dumps(otlp([*SPANS, span(4, {}, traceId="\x00")])).encode()), content_encoding="gzip"
    )
    assert (answer.json()["partialSuccess"]["rejectedSpans"], outline(current(project))) == ("1", OUTLINE)


@pytest.mark.parametrize(
    ("body", "options", "status"),
    [
        (b"[]", {}, 400),
        (b"{", {}, 400),
        (b"\xff\xff", {"kind": "application/x-protobuf"}, 400),
        (b"{}", {"content_encoding": "gzip"}, 400),
        (b"{}", {"content_encoding": "br"}, 415),
        (b"{}", {"kind": "text/plain"}, 415),
        (gzip.compress(b" " * 2 * limits.MB), {"content_encoding": "gzip"}, 413),
    ],
    ids=["array", "cut off", "not protobuf", "not gzip", "brotli", "text", "too large"],
)
def test_a_bad_request_is_refused(send, monkeypatch, body, options, status):
    monkeypatch.setattr(limits, "MAX_OTLP_MB", 1)
    answer = send(body, **options)
    protobuf = options.get("kind") == "application/x-protobuf"
    refusal = Status.FromString(answer.content) if protobuf else Parse(answer.content, Status())
    assert (answer.status_code, "protobuf" in answer["Content-Type"]) == (status, protobuf)
    assert refusal.message.endswith(".") or ": " in refusal.message


def test_the_sdk_sends_a_spans_messages_as_log_records_with_a_bearer_token(live_server, lead, project):
    headers = {"Authorization": f"Bearer {issue_token(lead, 'agent', 'uploads', project)}"}
    spans_url, logs_url = (live_server.url + reverse(name, args=[project.pk]) for name in ("api:otlp", "api:otlp_logs"))
    tracers, loggers = TracerProvider(), LoggerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(spans_url, headers=headers)))
    loggers.add_log_record_processor(SimpleLogRecordProcessor(OTLPLogExporter(logs_url, headers=headers)))
    logger = loggers.get_logger("agent")
    with tracers.get_tracer("agent").start_as_current_span("chat", attributes={"gen_ai.operation.name": "chat"}):
        logger.emit(body="Connecting to the model")
        logger.emit(event_name="gen_ai.user.message", body=CHAT[0])
        logger.emit(event_name="gen_ai.choice", body={"message": CHAT[3]})
    ledger.work()

    assert outline(current(project)) == [OUTLINE[0], OUTLINE[3]]


def test_spans_without_content_name_the_setting_and_are_partly_read(project, send):
    answer = send([span(1, {"gen_ai.operation.name": "chat"})]).json()["partialSuccess"]

    assert "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT" in answer.pop("errorMessage")
    assert (answer, current(project).partly_read) == ({}, True)


def test_a_refused_host_name_names_the_setting(send):
    answer = send(b"", kind="application/x-protobuf", host="collector.test")

    assert (answer.status_code, "TRACEJURY_PUBLIC_URL" in answer.reason_phrase) == (400, True)
    assert Status.FromString(answer.content).message == answer.reason_phrase


def test_only_a_lead_may_send(project, client, api, add_member):
    url = reverse("api:otlp", args=[project.pk])
    assert client.post(url, {}, "application/json").status_code == 401
    assert api(add_member("ana", "analyst")).post(url, {}).status_code == 403


def test_other_methods_are_answered(project, lead, api):
    client, url = api(lead), reverse("api:otlp", args=[project.pk])
    assert (client.options(url).status_code, client.get(url).status_code) == (200, 405)
