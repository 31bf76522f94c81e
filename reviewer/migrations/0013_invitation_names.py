from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reviewer", "0012_tallies"),
    ]

    operations = [
        migrations.AddField(
            model_name="invitation",
            name="ending",
            field=models.CharField(default="", max_length=4),
        ),
        migrations.AddField(
            model_name="invitation",
            name="invitee",
            field=models.CharField(default="", max_length=150),
        ),
    ]
