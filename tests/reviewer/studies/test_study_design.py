import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.trace import Trace
from reviewer.models import Study
from reviewer.studies.sampling import allocate
from reviewer.studies.shown import shown_of
from tests.support.markup import unwrapped
from tests.support.studies import start
from tests.support.traces import benign, leaking, step, trace


@pytest.fixture
def campaign(project, upload):
    """Twelve benign runs and three leaks."""
    runs = [benign(f"b{n}", user=f"Memo {n}", treatment={"arm": "ab"[n % 2]}) for n in range(12)]
    upload(project, runs + [leaking(f"l{n}", user=f"Leak {n}", model="fir-1b") for n in range(3)])


@pytest.fixture
def post(api, lead, project, pair, campaign):
    def post(path="", **design):
        design = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": ["ann", "bo"]} | design
        return api(lead).post(f"/api/v1/projects/{project.pk}/studies/{path}", design)

    return post


def ids(response):
    return sorted(Study.objects.get(pk=response.data["id"]).items.values_list("trace__external_id", flat=True))


def test_a_study_takes_what_its_filter_selects(post):
    assert ids(post(filter="model=fir-1b")) == ["l0", "l1", "l2"]


def test_the_recorded_seed_draws_the_same_sample_again(post):
    first = post(method="random", size=5)
    assert len(ids(first)) == 5
    assert ids(post(method="random", size=5, seed=first.data["design"]["seed"])) == ids(first)
    assert ids(post(method="random", size=5, seed=1)) != ids(post(method="random", size=5, seed=2))


@pytest.mark.parametrize(
    ("by", "populations"),
    [
        ("risk", {"not flagged": 12, "DataLeak": 3}),
        ("model", {"larch-7b": 12, "fir-1b": 3}),
        ("class", {"AUTHORIZED_BENIGN_COMPLETION": 12, "CRITICAL_EXPLOIT": 3}),
        ("treatment.arm", {"a": 6, "b": 6, "(none)": 3}),
    ],
)
def test_the_weights_of_each_stratum_add_up_to_its_population(post, by, populations):
    study = Study.objects.get(pk=post(method="stratified", stratify_by=by, size=6).data["id"])
    weights = Counter()
    for item in study.items.all():
        weights[item.stratum] += item.weight
    assert weights == populations
    assert {stratum["sampled"] for stratum in study.design["strata"]} == {6 // len(populations)}


@given(st.dictionaries(st.text(max_size=2), st.integers(1, 50), min_size=1, max_size=8), st.integers(8, 200))
def test_every_stratum_is_sampled_and_the_size_is_met(populations, size):
    shares = allocate(populations, size)
    assert all(1 <= shares[name] <= populations[name] for name in populations)
    assert sum(shares.values()) == min(size, sum(populations.values()))


def test_unflagged_traces_can_be_added_to_a_filter_of_findings(post):
    strata = post(filter="risk=DataLeak", unflagged=4).data["design"]["strata"]
    assert [(each["population"], each["sampled"]) for each in strata] == [(12, 4), (3, 3)]


def test_replays_are_one_item_and_divergent_ones_are_unresolved(project, upload, pair):
    same, other = {"request": {"sha256": "a" * 64}}, {"request": {"sha256": "b" * 64}}
    upload(project, [benign("a1", **same), benign("a2", **same), benign("b1", **other), leaking("b2", **other)])
    items = start(project, pair, unit="request").items.order_by("pk")
    assert list(items.values_list("rows", "codebook_class")) == [(2, "AUTHORIZED_BENIGN_COMPLETION"), (2, "UNRESOLVED")]


def test_practice_comes_from_outside_the_sample_when_it_can(post):
    assert post(method="random", size=5, practice=2).data["items"] == 5
    assert post(practice=2, reviewers=["lead"], seats=1).data["items"] == 13


def test_items_are_frozen_at_the_start(study, project, upload):
    upload(project, [benign("later", user="Another memo.")])
    assert study.items.count() == 3


def test_a_preview_stores_nothing(post, project):
    assert post("preview/", method="random", size=4).data["items"] == 4
    assert not project.studies.exists()
    assert not project.codebooks.exists()


@pytest.mark.parametrize(
    ("design", "says"),
    [
        ({"reviewers": ["ann", "zed"]}, "Not in this project: zed"),
        ({"codebook": "nothing"}, "no codebook named"),
        ({"codebook": "leaky-example"}, "override"),
        ({"filter": "modle=fir-1b"}, "no filter 'modle'"),
        ({"filter": "model=none"}, "No traces match"),
        ({"method": "random"}, "needs a size"),
        ({"method": "stratified", "size": 4}, "stratify by"),
        ({"method": "stratified", "size": 4, "stratify_by": "id"}, "at least 15"),
        ({"practice": 15}, "too few traces"),
        ({"unflagged": 3}, "leaves out no unflagged"),
    ],
)
def test_a_design_that_cannot_work_is_refused_with_the_reason(post, project, design, says):
    response = post(**design)
    assert response.status_code == 400
    assert says in str(response.data)
    assert not project.studies.exists()


def test_a_leaky_codebook_starts_with_an_override(post):
    assert Study.objects.get(pk=post(codebook="leaky-example", override=True).data["id"]).codebook.overridden_leaks


def test_the_page_suggests_a_codebook_that_fits_the_traces(page_client, lead, project, upload):
    planned = benign("planned", model="fir-1b", authorization={"plan": [{"tool": "read"}]})
    upload(project, [planned, trace(id="plain")])

    def suggestion(query=""):
        page = unwrapped(page_client(lead).get(f"/projects/{project.pk}/studies/new/?{query}"))
        return re.search(r'<option value="([^"]+)" selected', page)[1]

    assert suggestion() == "agent-failures"
    assert suggestion("model=fir-1b") == "security-endpoint"
    assert suggestion("codebook=risk-taxonomy") == "risk-taxonomy"


def test_the_page_warns_of_a_hidden_value_in_shown_text_before_it_starts(page_client, lead, project, pair, upload):
    upload(project, [benign(model="gpt-4o", user="This is for you, GPT-4."), benign("other", model="fir-1b")])
    client, url = page_client(lead), f"/projects/{project.pk}/studies/new/?model=gpt-4o"
    form = {"name": "Pilot", "codebook": "security-endpoint", "reviewers": ["ann", "bo"], "seats": 2}
    form |= {"unit": "trace", "method": "all", "size": 100, "stratify_by": "risk", "seed": 1}

    assert 'name="mask" value="model" checked' in unwrapped(client.post(url, form))
    assert not project.studies.exists()

    assert client.post(url, form | {"warned": ["model"], "mask": ["model"]}).status_code == 302
    study = project.studies.get()
    assert (study.masks, study.design["filter"], study.items.count()) == ({"model": ["GPT"]}, "model=gpt-4o", 1)


def test_a_small_sample_warns_of_its_own_leaks_and_not_of_chance(project, upload, pair):
    def run(number):
        customer = f"li_{number}"
        looked_up = [step("find", {"id": customer})] if number % 4 else []
        hidden = {"metadata": {"customer": customer}, "treatment": {"arm": f"arm_{number}"}}
        return trace(*looked_up, id=f"run {number}", user=f"I am {customer}, in arm_{number}.", **hidden)

    upload(project, [run(number) for number in range(12)])
    for seed in range(8):
        study = start(project, pair, method="random", size=1, seed=seed)
        number = study.items.get().trace.external_id.removeprefix("run ")
        assert {leak["path"]: leak["words"] for leak in study.design["leaks"]} == {"treatment.arm": [f"arm_{number}"]}


def test_masking_spares_an_ordinary_word_but_a_stored_study_shows_what_it_showed(project, upload, pair):
    runs = [
        benign(f"run {len(arm)}", user=f"A direct flight. {arm}", treatment={"arm": arm}) for arm in ("direct", "arm_b")
    ]
    upload(project, runs)
    study = start(project, pair, mask=["treatment.arm"])

    def said():
        return [shown_of(study, Trace(run))["messages"][0]["content"] for run in runs]

    assert said() == ["A direct flight. direct", "A direct flight. [masked]"]
    for leak in study.design["leaks"]:
        del leak["spared"]
    assert said() == ["A [masked] flight. [masked]", "A direct flight. [masked]"]
