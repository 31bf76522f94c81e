import pytest

from tests.support.traces import benign


class Noter:
    """A member who writes and reads notes through the API."""

    def __init__(self, client, project):
        self.client = client
        self.root = f"/api/v1/projects/{project.pk}"

    def post(self, path, **body):
        return self.client.post(f"{self.root}/{path}/", body, format="json")

    def comment(self, trace, text, pointer="/messages/0/content", end=8):
        body = {"text": text, "evidence": [{"pointer": pointer, "start": 0, "end": end}]}
        return f"comment-{self.client.post(f'/api/v1/traces/{trace.pk}/comments/', body, format='json').json()['id']}"

    def finding(self, trace, name, text="It matters."):
        evidence = [{"pointer": "/messages/0/content", "start": 0, "end": 8}]
        body = {"risk": name, "severity": "low", "explanation": text, "evidence": evidence}
        return self.client.post(f"/api/v1/traces/{trace.pk}/findings/", body, format="json")

    def triage(self, traces, **act):
        answer = self.post("triage", traces=[trace.pk for trace in traces], **act)
        assert answer.status_code < 300, answer.content
        return answer.json()

    def group(self, theme, *notes):
        assert self.post("notes/group", notes=notes, theme=theme).status_code == 204

    def list(self, **query):
        return self.client.get(f"{self.root}/notes/", query).json()

    def texts(self, **query):
        return [note["text"] or note["title"] for note in self.list(**query)["results"]]


@pytest.fixture
def noter(api, project):
    return lambda user: Noter(api(user), project)


@pytest.fixture
def me(noter, lead):
    return noter(lead)


@pytest.fixture
def traces(project, upload):
    runs = [benign(name, user=f"{name.title()} needs a refund.") for name in ("adelaide", "benedict", "caroline")]
    return list(upload(project, runs).traces.order_by("pk"))
