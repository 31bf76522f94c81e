import pytest

from tests.support.processes import PATIENCE
from tests.support.traces import benign, leaking, poisoned


def test_a_real_worker_scores_uploads_before_and_after_a_crash(server):
    assert f"One-time sign-in link for owner: {server.url}/" in server.log.read_text()
    owner = server.api()
    project = owner.post("projects/", {"name": "Campaign"})["id"]
    assert owner.upload(project, [benign(), poisoned()])["scored"] == 2

    server.kill()
    server.start()

    assert owner.upload(project, [leaking()])["scored"] == 1
    rows = owner.get(f"projects/{project}/traces/")["results"]
    assert [row["risk"] for row in rows] == ["DataLeak", "PromptInjectionIn", None]

    server.process.terminate()
    assert server.process.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    ("args", "reason"),
    [(["--host", "127.0.0.2"], "needs --public-url"), (["--public-url", "traces.example"], "a scheme and a host")],
)
def test_an_address_that_colleagues_could_not_open_is_refused(cli, args, reason):
    refused = cli("serve", *args)
    assert refused.exit_code == 2
    assert reason in refused.stderr
