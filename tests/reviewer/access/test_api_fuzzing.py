"""Schemathesis makes the requests, and Django's test client carries them, so none leaves the process.

No job is run, and the judge's endpoint is never set, so no generated URL is ever called.
"""

from collections import Counter

import pytest
import requests
import schemathesis
from django.core.management import call_command
from django.db import transaction
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from tests.support.planted import both_doors
from tests.support.world import build_world

pytestmark = pytest.mark.django_db
EXAMPLES = 5
# Who calls the routes that a lead may not, by part of the path.
CALLERS = {"/next/": "reviewer", "/assignments/": "reviewer", "/answer/": "analyst"}


def test_the_schema_is_valid_and_has_no_warning(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")


def send(client, case):
    parts = case.as_transport_kwargs(base_url="http://testserver")
    request = requests.Request(**{key: parts.get(key) for key in ("method", "url", "params", "data", "json", "files")})
    sent = request.prepare()
    kind = parts["headers"].get("Content-Type") if not parts.get("files") else sent.headers["Content-Type"]
    with transaction.atomic():
        answer = client.generic(sent.method, sent.path_url, sent.body or b"", kind or "application/json")
        answer.getvalue()
        transaction.set_rollback(True)
    return answer.status_code, f"{sent.method} {sent.path_url} {sent.body!r:.500}"


def statuses(operation, client, values):
    ids = {parameter.name: values[parameter.name] for parameter in operation.path_parameters}
    cases = [operation.as_strategy(mode, path_parameters=ids) for mode in schemathesis.GenerationMode]
    seen = Counter()

    @seed(1)
    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of(cases if operation.body or operation.query else cases[:1]))
    def call(case):
        status, request = send(client, case)
        assert status < 500, request
        seen[status] += 1

    call()
    return seen


def test_no_generated_request_gets_a_server_error():
    world = build_world("fuzzed")
    world.people["lead"].is_staff = True
    world.people["lead"].save()
    clients = {who: both_doors(user) for who, user in world.people.items()}
    schema = schemathesis.openapi.from_dict(SchemaGenerator().get_schema(public=True))
    operations = [each.ok() for each in schema.get_all_operations()]
    unreached = []
    for operation in (each for each in operations if each.label != "PUT /api/v1/judge/"):
        client = clients[next((who for part, who in CALLERS.items() if part in operation.path), "lead")]
        if not statuses(operation, client, world.values).keys() - {401, 403, 404, 405}:
            unreached.append(operation.label)
    assert len(operations) > 80
    assert unreached == []
