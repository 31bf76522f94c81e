from uuid import uuid4

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from ingest.fields import ExactJson, HostileText
from ingest.models import Project, StoredTrace
from reviewer.models.accounts import Member, Role
from scoring.models import StoredCodebook


class StartedStudies(models.Manager["Study"]):
    def get_queryset(self) -> models.QuerySet["Study"]:
        return super().get_queryset().filter(state=Study.State.STARTED)


class Study(models.Model):
    class State(models.TextChoices):
        STARTING = "starting"
        # Open or closed.
        STARTED = "started"
        FAILED = "failed"
        DELETING = "deleting"

    class Unit(models.TextChoices):
        TRACE = "trace", "Each trace"
        REQUEST = "request", "Each distinct model request"

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    name = models.CharField(max_length=200)
    codebook = models.ForeignKey(StoredCodebook, models.RESTRICT, related_name="studies")
    unit = models.CharField(max_length=20, choices=Unit)
    seats = models.PositiveSmallIntegerField()
    # How the items were drawn: see `reviewer.studies.draw.Draw`.
    design = ExactJson(default=dict)
    # Every trace that had a chance of being drawn. Empty for a study from before these were recorded.
    population = models.ManyToManyField(StoredTrace, related_name="+")
    # For each masked path of the trace, such as `model`, the words that are masked in every item.
    masks = ExactJson(default=dict)
    # Everyone who was ever in the pool.
    reviewers = models.ManyToManyField(User, through="PoolMember", related_name="studies")
    created = models.DateTimeField(default=timezone.now)
    closed = models.DateTimeField(null=True)
    # Seats that were still to be labelled when their trace was deleted.
    lost_seats = models.PositiveIntegerField(default=0)
    state = models.CharField(max_length=20, choices=State, default=State.STARTED)
    # Why it could not start.
    failure = HostileText(default="")

    # The default, also of `project.studies`, so that nothing meets a study with only some of its items.
    objects = StartedStudies()
    in_any_state = models.Manager()  # noqa: DJ012

    def __str__(self) -> str:
        return self.name

    @property
    def started(self) -> bool:
        return self.state == self.State.STARTED

    @property
    def labels_wanted(self) -> int:
        return self.design["items"] * self.seats - self.lost_seats

    @property
    def spared(self) -> dict[str, list[str]]:
        """By path, the values that masking leaves in the text. A design that lists none spares none."""
        return {leak["path"]: leak["spared"] for leak in self.design.get("leaks", []) if leak.get("spared")}


class StudyPart(models.Model):
    """Items that were drawn and are still to be stored: see `reviewer.studies.parts`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    data = models.BinaryField()


class PoolMember(models.Model):
    """Someone asked to label. The row outlives their removal, so that no one can leave, look and come back."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="pool", db_index=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="pools")
    joined = models.DateTimeField(default=timezone.now)
    removed = models.DateTimeField(null=True)
    # What they had seen by then: see `reviewer.studies.exposure`.
    exposure = ExactJson(default=dict)
    # Running totals, so that showing progress costs the same in a study of any size.
    practised = models.PositiveIntegerField(default=0)
    labelled = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="in_pool_once")]


class Item(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="items")
    # The trace's own, copied so that one index says whether a study holds any replay or revision of a trace.
    family = models.CharField(max_length=32)
    # How many traces this one stands for, when the unit is the request.
    rows = models.PositiveIntegerField()
    # Equal for items that are replays of one request, which statistics resample together. Empty for one alone.
    request = models.CharField(max_length=64, default="")
    # The trace's own `labels`.
    earlier = ExactJson(default=dict)
    # Empty when the codebook cannot compute one.
    codebook_class = models.CharField(max_length=200)
    # Practice items stay out of every statistic and export.
    practice = models.BooleanField(default=False)
    stratum = HostileText(default="")
    # The inverse of its chance of being sampled.
    weight = models.FloatField(default=1)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "trace"], name="item_once")]
        indexes = [models.Index(fields=["study", "family"], name="items_by_family")]


class Assignment(models.Model):
    """One seat at one item. The constraints hold a study's design, whatever requests race."""

    # Random, so that it betrays nothing of the upload's order.
    id = models.UUIDField(primary_key=True, default=uuid4)
    study = models.ForeignKey(Study, models.CASCADE, related_name="assignments", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    seat = models.PositiveSmallIntegerField()
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, db_index=False)
    taken = models.DateTimeField(null=True)
    labelled = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "seat"], name="seat_once"),
            models.UniqueConstraint(fields=["item", "reviewer"], name="one_seat_per_person"),
            models.UniqueConstraint(
                fields=["study", "reviewer"], condition=models.Q(labelled=False), name="one_open_seat_per_person"
            ),
        ]
        indexes = [
            models.Index(fields=["study", "id"], condition=models.Q(reviewer=None), name="free_seats"),
            models.Index(fields=["study", "reviewer", "taken"], condition=models.Q(labelled=True), name="done_seats"),
        ]


class Label(models.Model):
    """Append-only: a revision is a new row, and the latest counts."""

    class Origin(models.TextChoices):
        PERSON = "person"
        MODEL = "model"
        IMPORTED = "imported"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="labels")
    answers = ExactJson()
    class_name = models.CharField(max_length=200)
    cited_steps = ExactJson(default=list)
    note = HostileText(default="")
    origin = models.CharField(max_length=20, choices=Origin, default=Origin.PERSON)
    idempotency_key = HostileText(default="")
    created = models.DateTimeField(default=timezone.now)


class UnblindedView(models.Model):
    """The first time that someone opened a trace or a study's results. With neither, they exported traces."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="unblinded_views", db_index=False)
    trace = models.ForeignKey(StoredTrace, models.CASCADE, null=True, related_name="+")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "trace"], name="trace_viewed_once"),
            models.UniqueConstraint(fields=["user", "study"], name="results_viewed_once"),
        ]


class Invitation(models.Model):
    """A place in a project, and perhaps in a study. It names no account, so it can sign no one in to one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    # It ends with its sender's membership.
    sender = models.ForeignKey(Member, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()
    # So that leads can tell links apart: whom the sender meant it for, and the link's last characters.
    invitee = models.CharField(max_length=150, default="")
    ending = models.CharField(max_length=4, default="")

    def __str__(self) -> str:
        if self.invitee:
            return f"For {self.invitee}"
        return f"The link that ends in {self.ending}" if self.ending else f"Link {self.pk}"
