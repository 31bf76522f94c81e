from reviewer.deletion.actions import delete_project
from tests.support.traces import benign
from tracejury import demo


def test_a_deleted_demo_stays_deleted(lead, monkeypatch):
    monkeypatch.setattr(demo, "PARTS", ())
    monkeypatch.setattr(demo, "demo_traces", lambda: [benign()])
    demo.add_demo(lead)
    delete_project(lead.memberships.get(), demo.NAME)

    demo.add_demo(lead)
    assert not lead.memberships.exists()
