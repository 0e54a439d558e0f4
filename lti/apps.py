from django.apps import AppConfig


class LtiConfig(AppConfig):
    name = "lti"

    def ready(self) -> None:
        from grading import signals
        from lti.actions.deliveries import queue_grades
        from lti.jobs.roster import sync_before_allocation

        signals.grades_changed.connect(queue_grades)
        signals.before_allocation.connect(sync_before_allocation)
