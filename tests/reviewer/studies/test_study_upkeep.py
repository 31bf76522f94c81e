import pytest

from reviewer.access import access_project
from reviewer.deletion.actions import delete_trace
from reviewer.models import Item, Role, Study
from reviewer.results.actions.outside import add_outside_label
from reviewer.studies import log
from reviewer.studies.actions.design import close_study
from scoring.results.verify import verify
from tests.support.studies import BENIGN, label_all, take


def test_a_renamed_study_keeps_its_head_and_its_bundle_verifies(study, pair, lead, api, page_client, tmp_path):
    label_all(study, pair[0])
    close_study(study)
    head = log.head(study)
    assert api(lead).post(f"/api/v1/studies/{study.pk}/rename/", {"name": "Second"}).data["name"] == "Second"
    assert "Third" in page_client(lead).post(f"/studies/{study.pk}/rename/", {"name": "Third"}, follow=True).text
    assert api(lead).post(f"/api/v1/studies/{study.pk}/rename/", {"name": " "}).status_code == 400
    assert log.head(study) == head
    bundle = tmp_path / "bundle.zip"
    bundle.write_bytes(api(lead).get(f"/api/v1/studies/{study.pk}/bundle.zip").getvalue())
    assert list(verify(bundle, head[1]))


@pytest.mark.parametrize("door", ["", "/api/v1"])
def test_a_study_without_labels_is_deleted_and_its_traces_stay(study, project, pair, lead, api, page_client, door):
    take(study, pair[0])
    client = api(lead) if door else page_client(lead)
    assert client.post(f"{door}/studies/{study.pk}/delete/").status_code == (204 if door else 302)
    assert (Study.objects.count(), Item.objects.count(), project.traces.count()) == (0, 0, 3)


@pytest.mark.parametrize("label", ["a reviewer's", "a model's", "of a deleted trace"])
def test_a_study_with_any_label_stays(study, project, pair, lead, api, page_client, label):
    if label == "a reviewer's":
        label_all(study, pair[0])
    else:
        item = study.items.earliest("pk")
        add_outside_label(item, "judge", BENIGN, "model")
    if label == "of a deleted trace":
        delete_trace(access_project(lead, project.pk, (Role.LEAD,)), item.trace)
    assert f"/studies/{study.pk}/delete/" not in page_client(lead).get(f"/studies/{study.pk}/").text
    assert api(lead).post(f"/api/v1/studies/{study.pk}/delete/").status_code == 409
    assert Study.objects.count() == 1
