"""Input that a generator seldom finds: a sound request with one value that databases or encoders refuse."""

import json
import re
from urllib.parse import urlencode

import pytest
from django.http import QueryDict
from drf_spectacular.generators import SchemaGenerator

from ingest import limits
from tests.reviewer.access.who_may import rules_for
from tests.support.planted import BODY, both_doors
from tests.support.routes import routes, visit
from tests.support.studies import BENIGN
from tests.support.world import build_world, codebook_named, filled

pytestmark = pytest.mark.django_db
HUGE = 10**30
IN_JSON = {"string": ["a\0b", "a\ud83d", "a" * 400], "integer": [HUGE], "object": [{"a\0\ud83d": "\0\ud83d"}]}
IN_FORMS = ["a\0b", str(HUGE)]


@pytest.fixture
def world():
    world = build_world("ours")
    world.people["lead"].is_staff = True
    world.people["lead"].save()
    return world


def sound_values(world):
    """What gets a request past its checks, by the name of its field."""
    source = codebook_named("another")
    return BODY | {
        "toml": source,
        "source": source,
        "reviewers": ["ours-partner"],
        "username": "ours-analyst",
        "role": "reviewer",
        "answers": BENIGN,
        "reason": "Because.",
        "text": "Look.",
        "explanation": "Look.",
        "risk": "DataLeak",
        "evidence": [{"pointer": "/messages/0/content", "start": 0, "end": 4}],
        "traces": [world.values["trace_id"]],
        "state": "confirmed",
        "query": "state=open",
        "question": "Which?",
        "choices": ["one", "two"],
        "old": "security-endpoint",
        "new": "leaky-example",
        "by": "tool",
    }


def clients(world):
    """Gives a client that may make the call."""
    signed_in = {who: both_doors(world.people[who]) for who in ("lead", "author", "reviewer")}
    return lambda path, method: next(
        (client for who, client in signed_in.items() if who in rules_for(path)[method]), signed_in["lead"]
    )


def assert_no_crash(answers):
    crashes = [f"{each} {sent!r:.100}" for each, sent in answers if each.status >= 500]
    assert not crashes, "\n".join(crashes)


def test_an_id_too_large_for_the_database_is_not_found(world):
    client = both_doors(world.people["lead"])
    for route in routes():
        for name in re.findall(r"<int:(\w+)>", route):
            path = filled(route, world.values | {name: HUGE})
            assert visit(client, next(iter(rules_for(path))), path, {}).status == 404, path


def test_no_field_of_the_api_crashes_on_a_hostile_value(world):
    schema, sound, client_for = SchemaGenerator().get_schema(public=True), sound_values(world), clients(world)

    def hostile(shape):
        if shape.get("type") == "array":
            return [[each] for each in hostile(shape["items"])]
        return IN_JSON.get(shape.get("type"), [])

    def answers():
        for template, calls in schema["paths"].items():
            path = template.format(**world.values)
            for method, call in ((method.upper(), call) for method, call in calls.items()):
                if (method, path) == ("PUT", "/api/v1/judge/"):  # no test may give the judge a made-up endpoint
                    continue
                client = client_for(path, method)
                names = [each["name"] for each in call.get("parameters", ()) if each["in"] == "query"]
                base = {name: sound[name] for name in ("old", "new", "by") if name in names}
                for changed in ({name: value} for name in names for value in IN_FORMS if method == "GET"):
                    yield visit(client, method, f"{path}?{urlencode(base | changed)}"), ""
                body = call.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
                fields = schema["components"]["schemas"].get(body.get("$ref", "").rpartition("/")[2], {})
                fields = fields.get("properties", {})
                base = {name: sound[name] for name in fields if name in sound}
                for changed in ({name: value} for name, shape in fields.items() for value in hostile(shape)):
                    yield visit(client, method, path, base | changed), changed

    assert_no_crash(answers())


def test_no_field_of_a_page_crashes_on_a_hostile_value(world, monkeypatch):
    sound = {name: value for name, value in sound_values(world).items() if name not in ("answers", "evidence")}
    client_for, read = clients(world), set()

    def recording(look_up):
        return lambda query, name, *more, **options: read.add(name) or look_up(query, name, *more, **options)

    for look_up in ("__getitem__", "__contains__", "getlist"):
        monkeypatch.setattr(QueryDict, look_up, recording(getattr(QueryDict, look_up)))

    def call(path, method, changed):
        if method == "GET":
            return visit(client_for(path, method), method, f"{path}?{urlencode({'by': 'tool'} | changed)}")
        return visit(client_for(path, method), method, path, sound | changed)

    def answers():
        for path in (filled(route, world.values) for route in routes() if not route.startswith("/api/")):
            for method in rules_for(path):
                # A sound request shows which fields the page reads. `token_cap` would set the judge's endpoint.
                read.clear()
                yield call(path, method, {}), {}
                names = sorted(read - {"token_cap"})
                for changed in (dict.fromkeys(names, HUGE), *({name: "a\0b"} for name in names)):
                    yield call(path, method, changed), changed

    assert_no_crash(answers())


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ("[" * 100_000, 400, "TRACEJURY_MAX_NESTING"),
        ('{"name":' * (limits.MAX_NESTING + 2) + "1" + "}" * (limits.MAX_NESTING + 2), 400, "TRACEJURY_MAX_NESTING"),
        (json.dumps({"name": "a" * 3_000_000}), 413, "2.5 MB"),
        ('{"name": ' + "9" * 5000 + "}", 400, "digits"),
        ("[]", 400, "Expected a dictionary"),
    ],
    ids=["unparsable depth", "depth", "size", "digits", "list"],
)
def test_a_body_past_a_limit_is_refused_with_the_reason(lead, api, body, status, said):
    answer = api(lead).post("/api/v1/projects/", body, content_type="application/json")
    assert (answer.status_code, said in str(answer.json())) == (status, True)
