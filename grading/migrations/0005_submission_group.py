from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grading", "0004_tally_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="submission",
            name="group",
            field=models.CharField(blank=True, max_length=200),
        ),
    ]
