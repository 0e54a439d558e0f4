"""The websocket on which a department's admins follow a budget."""

from typing import Any

from grading.actions.budgets import audience
from grading.budgets import departments_of
from grading.consumers import LiveConsumer
from grading.models import Budget


class BudgetConsumer(LiveConsumer):
    def audience(self, pk: int) -> str:
        return audience(pk)

    def revision_for(self, user: Any, pk: int) -> int | None:
        budget = Budget.objects.filter(pk=pk, department__in=departments_of(user))
        return budget.values_list("revision", flat=True).first()
