from django.apps import AppConfig


class GradingConfig(AppConfig):
    name = "grading"

    def ready(self) -> None:
        from grading import tasks  # noqa: F401  Binds shared tasks to our Celery app.
