"""Say what is unknown of earlier uploads, and leave reading every stored trace to the workers."""

from django.db import migrations
from django.db.models import F, Max


def catch_up(apps, _schema_editor):
    uploads = apps.get_model("ingest", "Upload").objects
    traces = apps.get_model("ingest", "StoredTrace").objects
    jobs = apps.get_model("ingest", "Job").objects
    uploads.update(records_read=F("stored") + F("duplicates") + F("rejected"))
    for project_id, newest in traces.values_list("project").annotate(newest=Max("pk")):
        uploads.filter(project=project_id, duplicates__gt=0).update(may_repeat_upto=newest)
        jobs.create(project_id=project_id, handler="summarise", arguments={"after": 0}, queue="default", rank=1_000_000)


class Migration(migrations.Migration):
    dependencies = [("ingest", "0002_repeats_sources_and_summaries")]
    operations = [migrations.RunPython(catch_up, migrations.RunPython.noop)]
