from django.conf import settings
from django.contrib.auth import views as auth
from django.urls import include, path, reverse_lazy

from grading.forms.accounts import SignInForm
from grading.views import accounts, assignments, checking, courses, health, people, supervision, uploads

change_password = auth.PasswordChangeView.as_view(
    template_name="form_page.html", success_url=reverse_lazy("account"), title="Change password"
)

urlpatterns = [
    path("", courses.home, name="home"),
    path("healthz", health.healthz),
    path("api/", include("grading.api.urls")),
    path("login", auth.LoginView.as_view(form_class=SignInForm), name="login"),
    path("logout", auth.LogoutView.as_view(), name="logout"),
    path("join/<slug:token>", accounts.join, name="join"),
    path("account", accounts.account, name="account"),
    path("account/password", change_password, name="password"),
    path("account/tokens", accounts.create_token, name="token-create"),
    path("account/tokens/<int:pk>/revoke", accounts.revoke_token, name="token-revoke"),
    path("account/invite", accounts.invite_instructor, name="invite-instructor"),
    path("courses/new", courses.create, name="course-create"),
    path("courses/<int:pk>", courses.overview, name="course"),
    path("courses/<int:pk>/settings", courses.edit, name="course-settings"),
    path("courses/<int:pk>/people", people.people, name="people"),
    path("courses/<int:pk>/invite", people.invite, name="invite"),
    path("courses/<int:pk>/refit", supervision.refit, name="refit"),
    path("courses/<int:pk>/assignments/new", assignments.create, name="assignment-create"),
    path("invitations/<int:pk>/revoke", people.revoke, name="invitation-revoke"),
    path("assignments/<int:pk>", assignments.landing, name="assignment"),
    path("assignments/<int:pk>/settings", assignments.edit, name="assignment-settings"),
    path("assignments/<int:pk>/model", assignments.edit_grading, name="grading-settings"),
    path("assignments/<int:pk>/tolerance", assignments.set_tolerance, name="tolerance"),
    path("assignments/<int:pk>/delete", assignments.delete, name="assignment-delete"),
    path("assignments/<int:pk>/upload", uploads.upload, name="upload"),
    path("assignments/<int:pk>/live", supervision.live, name="live"),
    path("assignments/<int:pk>/grades.csv", supervision.grades_csv, name="grades-csv"),
    path("assignments/<int:pk>/evidence", supervision.run_evidence, name="evidence-run"),
    path("assignments/<int:pk>/claim", checking.claim, name="claim"),
    path("assignments/<int:pk>/give-back", checking.give_back, name="give-back"),
    path("uploads/<int:pk>", uploads.preview, name="upload-preview"),
    path("uploads/<int:pk>/columns", uploads.columns, name="upload-columns"),
    path("uploads/<int:pk>/confirm", uploads.confirm, name="upload-confirm"),
    path("submissions/<int:pk>", checking.submission_page, name="submission"),
    path("submissions/<int:pk>/check", checking.check, name="check"),
    path("checks/<int:pk>/withdraw", checking.withdraw, name="check-withdraw"),
]
if settings.DEMO:
    urlpatterns.append(path("", include("grading.demo.entrance")))
