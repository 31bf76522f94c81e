from reviewer.results.rates.actions import rates_of
from tracejury.demo import questions, rates, studies
from tracejury.demo.traces import demo_traces


def test_the_demos_scripted_labels_find_what_its_judge_missed(project, upload, lead, add_member):
    upload(project, demo_traces())
    add_member(studies.LITERAL)
    add_member(studies.STRICT)
    questions.add(project, lead)
    rates.add(project, lead)

    study = project.studies.get()
    found = rates_of(project.members.get(user=lead), study, f"judge:{project.judge_runs.get().pk}")
    [row] = [each for each in found.rows if each["name"] == "broke_policy=true"]
    assert "scripted" in study.name and found.disagreements()
    assert row["recall"] < 1 and row["source_share"] < row["corrected"]["share"]
