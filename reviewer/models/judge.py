import json

from django.db import models
from django.utils import timezone

from ingest.fields import ExactJson, HostileText
from ingest.models import Project, StoredTrace
from reviewer.models.accounts import Member
from reviewer.models.studies import Study
from scoring.codebooks import in_words
from scoring.codebooks.predicates import Answer, Predicate
from scoring.judge.meter import DEFAULT_CAP
from scoring.judge.verdicts import SETTINGS
from scoring.judge.windows import DEFAULT_WINDOW
from scoring.models import StoredCodebook

DEFAULT_AT_ONCE = 4
CANNOT_TELL = "cannot tell"


class JudgeEndpoint(models.Model):
    """The one endpoint of an installation. Without a URL the judge is off. Its key is never stored."""

    url = models.CharField(max_length=500, default="")
    model = models.CharField(max_length=200, default="")
    window = models.PositiveIntegerField(default=DEFAULT_WINDOW)
    token_cap = models.BigIntegerField(default=DEFAULT_CAP)
    tokens_spent = models.BigIntegerField(default=0)
    at_once = models.PositiveSmallIntegerField(default=DEFAULT_AT_ONCE)

    @classmethod
    def current(cls) -> "JudgeEndpoint":
        return cls.objects.filter(pk=1).first() or cls(pk=1)


class JudgeRun(models.Model):
    """The judge's pass over some traces with a `codebook` or in one `setting`, or over a `study`'s items."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="judge_runs")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="judge_runs")
    # Always a locked one.
    codebook = models.ForeignKey(StoredCodebook, models.CASCADE, null=True, related_name="judge_runs")
    # The triage query that selected its traces, as `started_by` sees them.
    filter = HostileText(default="")
    started_by = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    # Whether new traces that match the filter are judged too.
    follow = models.BooleanField(default=False)
    # During a trial, the id of the last verdict that may be asked for.
    trial_upto = models.BigIntegerField(null=True)
    setting = models.CharField(max_length=20, default="")
    model = models.CharField(max_length=200)
    add_findings = models.BooleanField(default=False)
    # Why it is not going on.
    stopped = models.CharField(max_length=300, default="")
    # A job from before the last resumption sees that this has moved on, and cannot stop the run.
    resumptions = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)

    # Set by `reviewer.judge.actions.with_progress`. `due` leaves out what waits for the end of a trial.
    total: int
    done: int
    due: int
    errors: int

    def __str__(self) -> str:
        return f"{self.model}: {self.subject}"

    @property
    def left(self) -> int:
        return self.total - self.done

    @property
    def state(self) -> str:
        if self.left and self.stopped:
            return "stopped"
        if self.due:
            return "running"
        if self.errors and self.errors == self.done:
            return "failed"
        return "tried" if self.left else "done"

    @property
    def subject(self) -> str:
        if not self.codebook:
            return str(self.study or SETTINGS[self.setting].title)
        questions = self.codebook.parsed.predicates
        if len(questions) == 1:
            return questions[0].question
        return str(self.codebook)


class Verdict(models.Model):
    """What became of one trace in one run. A run's traces are queued in a random order."""

    class State(models.IntegerChoices):
        PENDING = 0
        ANSWERED = 1
        ERRORED = 2

    run = models.ForeignKey(JudgeRun, models.CASCADE, related_name="verdicts", db_index=False)
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="verdicts")
    state = models.SmallIntegerField(choices=State, default=State.PENDING)
    # The risk, or the codebook's class. Empty in a study, where the answers are stored as a label.
    label = models.CharField(max_length=200, default="")
    step = models.PositiveIntegerField(null=True)
    # The model's reason, or the error.
    note = HostileText(default="")
    # What a risk rests on. A codebook's quotes are with its answers.
    quote = HostileText(default="")
    # What it cost. An answer from the cache costs nothing.
    tokens = models.BigIntegerField(default=0)

    # Set by `reviewer.judge.answers.with_answers`.
    answers: list["JudgeAnswer"]

    class Meta:
        indexes = [models.Index(fields=["run", "state", "id"], name="verdicts_to_do")]


class JudgeAnswer(models.Model):
    """The answer to one question about one trace, whose `Verdict` is ANSWERED. Read it through `visible_traces`."""

    run = models.ForeignKey(JudgeRun, models.CASCADE, related_name="answers", db_index=False)
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="judge_answers")
    # The id of a predicate of the run's codebook.
    question = models.CharField(max_length=200)
    # As a reviewer's label holds it. Null is "cannot tell".
    answer = ExactJson(null=True)
    # For filters: see `value_of`.
    value = models.TextField()
    # For sorting and for `<`: see `rank_of`.
    rank = models.SmallIntegerField(null=True)
    reason = HostileText(default="")
    # Found in the trace, and with its secrets masked. Empty if the judge gave none.
    quote = HostileText(default="")
    step = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "question", "trace"], name="judge_answer_once")]
        indexes = [models.Index(fields=["run", "question", "rank", "trace"], name="judge_answers_by_rank")]

    @property
    def in_words(self) -> str:
        return in_words(self.answer)

    @staticmethod
    def value_of(answer: Answer) -> str:
        """`true`, `false`, the choice or `cannot tell`. Several choices are a JSON list of texts: `["a", "2"]`."""
        if answer is None:
            return CANNOT_TELL
        if isinstance(answer, bool):
            return json.dumps(answer)
        if isinstance(answer, list):
            return json.dumps([str(choice) for choice in answer])
        return str(answer)

    @staticmethod
    def rank_of(predicate: Predicate, answer: Answer) -> int | None:
        """No is 0 and yes is 1. A choice has its place in the codebook, and several choices their number."""
        if answer is None:
            return None
        if isinstance(answer, bool):
            return int(answer)
        if isinstance(answer, list):
            return len(answer)
        return predicate.options.index(answer)


class CachedAnswer(models.Model):
    """An answer quotes its trace, and so is deleted with it."""

    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="cached_answers")
    key = models.CharField(max_length=64, db_index=True)
    answer = ExactJson()
