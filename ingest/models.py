"""Projects, their uploads and traces, and the ledger of work still to do."""

from uuid import uuid4

from django.db import models
from django.utils import timezone

from ingest import zstd
from ingest.fields import ExactJson, HostileText


class Project(models.Model):
    name = models.CharField(max_length=200)
    created = models.DateTimeField(default=timezone.now)
    # Where under `labels` a trace's outcome is. Empty for the source's own verdict.
    outcome_path = models.CharField(max_length=200, default="")
    # Goes up whenever traces are deleted, so that a long read can tell that it overlapped a deletion.
    deletions = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


def upload_path(upload: "Upload", _name: str) -> str:
    # The user's file name is hostile text, so it never becomes a path.
    return f"uploads/{upload.project_id}/{uuid4().hex}"


class Upload(models.Model):
    STATES = ["queued", "running", "done", "failed", "deleting"]

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = HostileText()
    # Empty for live spans, once an import from the command line has read it, and after a deletion.
    file = models.FileField(upload_to=upload_path)
    size = models.PositiveBigIntegerField(default=0)
    bytes_read = models.PositiveBigIntegerField(default=0)
    # Where a read resumes. The counts below cannot say, since deletions change them.
    records_read = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    started = models.BooleanField(default=False)
    all_read = models.BooleanField(default=False)
    deleting = models.BooleanField(default=False)
    error = HostileText(default="")
    stored = models.PositiveIntegerField(default=0)
    duplicates = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    scored = models.PositiveIntegerField(default=0)
    errored = models.PositiveIntegerField(default=0)
    # What the readers left out, counted by kind.
    skipped = ExactJson(default=dict)
    # For a file whose duplicates were counted before repeats were recorded: it may hold any trace up to this id.
    may_repeat_upto = models.BigIntegerField(default=0)

    @property
    def finished(self) -> int:
        return self.scored + self.errored

    @property
    def percent(self) -> int:
        read = 1 if self.all_read else min(self.bytes_read / (self.size or 1), 1)
        return int(50 * read * (1 + self.finished / (self.stored or 1)))

    @property
    def working(self) -> bool:
        return self.state in ("queued", "running", "deleting")

    @property
    def first_rejections(self) -> "models.QuerySet[Rejection]":
        return self.rejections.all()[:100]

    @property
    def state(self) -> str:
        if self.deleting:
            return "deleting"
        if self.error:
            return "failed"
        if self.all_read and self.finished == self.stored:
            return "done"
        return "running" if self.started else "queued"


class Rejection(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="rejections")
    member = HostileText(default="")
    line = models.PositiveIntegerField()
    cause = HostileText()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{f'{self.member}, line' if self.member else 'Line'} {self.line}: {self.cause}"


class Toolset(models.Model):
    """A trace's `tools`, compressed. Most traces of a project share theirs, so each list is stored once."""

    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    digest = models.CharField(max_length=64)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="toolset_once")]


class Placed(models.Model):
    """Where in an upload a record stands."""

    # The path inside an archive or a folder.
    member = HostileText(default="")
    line = models.PositiveIntegerField()
    # Among the records of its file, from 1. Null for what came in no file, or before this was kept.
    position = models.PositiveIntegerField(null=True)

    class Meta:
        abstract = True

    def take_place_of(self, other: "Placed") -> None:
        self.member = other.member
        self.line = other.line
        self.position = other.position


SORTED_COLUMNS = ("model", "outcome", "steps", "tool_calls", "failed_calls", "tokens", "cost", "seconds", "started")


class StoredTrace(Placed):
    """What lists need to know of a trace. Its content is a `Body`, and never changes."""

    class Status(models.IntegerChoices):
        PENDING = 0
        SCORED = 1
        ERRORED = 2

    project = models.ForeignKey(Project, models.CASCADE, related_name="traces", db_index=False)
    # The first upload to hold it. Each later one has a `Repeat`.
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="traces")
    format = models.CharField(max_length=50, default="native")
    digest = models.CharField(max_length=64)
    occurrence = models.PositiveIntegerField()
    # A hash of the original record, which stays the same when readers change. Empty until an upgrade has caught up.
    source = models.CharField(max_length=32, default="")
    # Equal for the revisions of a run, the replays of a request and copies of one conversation.
    family = models.CharField(max_length=32)
    # Equal for the revisions of a run; empty for a trace that cannot grow and has never been revised.
    run = models.CharField(max_length=32, default="")
    external_id = HostileText()
    model = HostileText()
    steps = models.PositiveIntegerField()
    # From `ingest.summary`, and null where unknown. None of them is for a blinded reviewer.
    task = HostileText(null=True)
    # The task's id where it is a number, so that 9 comes before 10.
    task_number = models.FloatField(null=True)
    outcome = models.FloatField(null=True)
    tool_calls = models.PositiveIntegerField(null=True)
    failed_calls = models.PositiveIntegerField(null=True)
    tokens = models.PositiveBigIntegerField(null=True)
    cost = models.FloatField(null=True)
    seconds = models.FloatField(null=True)
    started = models.DateTimeField(null=True)
    partly_read = models.BooleanField(null=True)
    created = models.DateTimeField(default=timezone.now)
    # A run that grows is stored again. Lists show its current revision; findings and study items pin theirs.
    replaces = models.OneToOneField("self", models.SET_NULL, null=True, related_name="replaced_by")
    current = models.BooleanField(default=True)
    # An earlier revision that nothing referred to. It still loads, but is neither scored nor indexed.
    dropped = models.BooleanField(default=False, db_default=False)
    # For a revision made on the server: the one that a file brought. It shares that one's uploads, and none counts it.
    amends = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # Scoring writes these. They live here so that one index lists every trace, worst first.
    status = models.SmallIntegerField(choices=Status, default=Status.PENDING)
    risk = models.CharField(max_length=100, default="")
    severity = models.SmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest", "occurrence"], name="trace_once")]
        indexes = [
            # The columns after `id` let a list pass over traces without reading their rows.
            models.Index(fields=["project", "-severity", "id", "current", "created"], name="trace_worst_first"),
            models.Index(fields=["project", "model", "-severity", "id"], name="trace_by_model"),
            models.Index(fields=["project", "run"], condition=~models.Q(run=""), name="trace_by_run"),
            models.Index(fields=["project", "source"], name="trace_by_source"),
            # These hold no column that scoring changes, so each is written once.
            models.Index(fields=["project", "task_number", "task", "id"], name="sorted_by_task"),
            *(models.Index(fields=["project", name, "id"], name=f"sorted_by_{name}") for name in SORTED_COLUMNS),
        ]

    # Set for a reader who may see the upload, by `reviewer.access.name_after_files`.
    file_name = ""

    def __str__(self) -> str:
        if self.external_id or not self.file_name:
            return self.external_id or f"Trace {self.pk}"
        if self.position:
            return f"{self.file_name} #{self.position}"
        return f"{self.file_name}, line {self.line}"


class Repeat(Placed):
    """An upload holds a trace that the project already had."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="repeats", db_index=False)
    trace = models.ForeignKey(StoredTrace, models.CASCADE, related_name="repeats")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "trace"], name="repeat_once")]


class Compressed(models.Model):
    """A text of one revision."""

    data = models.BinaryField()
    # For a dropped revision, the id of the next one. `data` then holds only how its text differs from that one's.
    base = models.BigIntegerField(null=True)

    class Meta:
        abstract = True

    def text(self) -> bytes:
        row = self
        differences = []
        while row.base:
            differences.append(row.data)
            row = type(self)._default_manager.get(pk=row.base)
        text = zstd.decompress(row.data)
        for difference in reversed(differences):
            text = zstd.patched(text, difference)
        return text


class Body(Compressed):
    """The native record, compressed. Read it through `ingest.store`."""

    trace = models.OneToOneField(StoredTrace, models.CASCADE, primary_key=True)
    toolset = models.ForeignKey(Toolset, models.RESTRICT, null=True)


class TraceFields(models.Model):
    """From `ingest.paths`. It is stored with its trace, so that no filter has to wait for an index."""

    trace = models.OneToOneField(StoredTrace, models.CASCADE, primary_key=True, related_name="fields")
    first_words = models.TextField()
    texts = models.JSONField()
    numbers = models.JSONField()


class Original(Compressed):
    """What a trace was read from, compressed. A native trace with no additions is its own original."""

    trace = models.OneToOneField(StoredTrace, models.CASCADE, primary_key=True)
    # See `ingest.additions`.
    added = ExactJson(null=True)


class Job(models.Model):
    """Work still to do. The row is deleted in the transaction that stores its result."""

    handler = models.CharField(max_length=200)
    arguments = ExactJson(default=dict)
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    queue = models.CharField(max_length=50)
    # Lower ranks run first, so a small upload's first batch passes a large one's hundredth.
    rank = models.PositiveIntegerField(default=0)
    # While a worker holds the job, this is when its lease ends.
    available_at = models.DateTimeField(default=timezone.now)
    worker = models.CharField(max_length=300, default="")
    claims = models.PositiveIntegerField(default=0)
    # Runs that crashed or killed their worker. An outage is not the job's fault, and does not count.
    strikes = models.PositiveIntegerField(default=0)
    error = models.TextField(default="")
    failed = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["queue", "rank", "id"], name="job_order")]
