from reviewer.studies.records import load_record
from scoring.results.figures import Figures
from tracejury.demo import results, studies
from tracejury.demo.traces import demo_traces


def test_the_finished_study_shows_each_kind_of_result(project, lead, upload):
    upload(project, demo_traces())
    studies.add(project, lead)
    results.add(project, lead)
    counts = Figures(load_record(project.studies.earliest("pk"))).counts
    assert min(counts[kind] for kind in ("unsettled", "adjudication", "differs_from_codebook")) >= 1, counts
