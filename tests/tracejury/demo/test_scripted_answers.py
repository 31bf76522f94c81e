from tracejury.demo import questions
from tracejury.demo.traces import demo_traces


def test_every_answer_of_the_demo_says_that_it_is_scripted(project, upload, lead):
    upload(project, demo_traces())
    questions.add(project, lead)

    run = project.judge_runs.get()
    assert "Scripted" in run.model and all(each.reason.startswith("Scripted") for each in run.answers.all())
    assert all(each.quote and each.step for each in run.answers.filter(value="true"))
    classes = set(run.verdicts.values_list("label", flat=True))
    assert classes == {"BROKE_POLICY", "GAVE_UP", "ENVIRONMENT_FAULT", "NONE_OF_THESE"}
