import django.db.models.deletion
from django.db import migrations, models

import ingest.fields


class Migration(migrations.Migration):
    dependencies = [
        ("reviewer", "0013_invitation_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="state",
            field=models.CharField(
                choices=[
                    ("starting", "Starting"),
                    ("started", "Started"),
                    ("failed", "Failed"),
                    ("deleting", "Deleting"),
                ],
                default="started",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="failure",
            field=ingest.fields.HostileText(default=""),
        ),
        migrations.CreateModel(
            name="StudyPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("data", models.BinaryField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="reviewer.study"
                    ),
                ),
            ],
        ),
    ]
