from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("grading", "0003_planning"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                fields=["reviewer", "state", "is_extra", "is_excluded", "submission"],
                name="reviewers_tallies",
            ),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(
                fields=["submission", "state", "is_extra", "is_excluded", "reviewer"],
                name="submissions_tallies",
            ),
        ),
        migrations.AddIndex(
            model_name="submission",
            index=models.Index(
                condition=models.Q(("is_calibration", True)), fields=["id"], name="calibration_samples"
            ),
        ),
    ]
