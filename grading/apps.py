from django.apps import AppConfig


class GradingConfig(AppConfig):
    name = "grading"

    def ready(self) -> None:
        from grading import tasks  # noqa: F401  Binds shared tasks to our Celery app.
        from grading.actions import attachments  # noqa: F401  Removes the files of deleted attachments.
        from grading.operations import checks  # noqa: F401
