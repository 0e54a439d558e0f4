"""The addresses of plans, departments and budgets."""

from django.urls import path

from grading.views import departments, plans

DEPARTMENT = "departments/<int:pk>"
BUDGET = f"{DEPARTMENT}/budgets/<int:budget>"

urlpatterns = [
    path("assignments/<int:pk>/plan", plans.plan_page, name="plan"),
    path("assignments/<int:pk>/plan/cancel", plans.cancel, name="plan-cancel"),
    path("assignments/<int:pk>/plan/apply", plans.apply, name="plan-apply"),
    path("assignments/<int:pk>/plan/withdraw", plans.withdraw, name="plan-withdraw"),
    path("departments", departments.index, name="departments"),
    path(DEPARTMENT, departments.department_page, name="department"),
    path(f"{DEPARTMENT}/admins", departments.add_admin, name="department-admin-add"),
    path(
        f"{DEPARTMENT}/admins/<int:number>/remove", departments.remove_admin, name="department-admin-remove"
    ),
    path(f"{DEPARTMENT}/invitations", departments.invite_admin, name="department-invite"),
    path(
        f"{DEPARTMENT}/invitations/<int:number>/revoke",
        departments.revoke_invitation,
        name="department-revoke",
    ),
    path(f"{DEPARTMENT}/courses", departments.add_course, name="department-course-add"),
    path(
        f"{DEPARTMENT}/courses/<int:number>/remove",
        departments.remove_course,
        name="department-course-remove",
    ),
    path(BUDGET, departments.budget_page, name="budget"),
    path(f"{BUDGET}/settings", departments.edit_budget, name="budget-settings"),
    path(f"{BUDGET}/delete", departments.delete_budget, name="budget-delete"),
    path(f"{BUDGET}/split", departments.split_again, name="budget-split"),
    path(f"{BUDGET}/cancel", departments.cancel_split, name="budget-cancel"),
    path(f"{BUDGET}/shares/<int:number>", departments.fix_share, name="budget-share"),
]
