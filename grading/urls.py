from django.conf import settings
from django.contrib.auth import views as auth
from django.urls import URLPattern, include, path

from grading.forms.accounts import SignInForm
from grading.views import (
    accounts,
    assignments,
    checking,
    courses,
    criteria,
    files,
    health,
    passwords,
    people,
    progress,
    release,
    reviewers,
    reviewing,
    rubrics,
    student,
    supervision,
    uploads,
)
from grading.views.base import View


def files_under(address: str, view: View) -> list[URLPattern]:
    return [
        path(f"{address}/files/<int:number>", view),
        path(f"{address}/files/<int:number>/pages/<int:page>", view),
    ]


urlpatterns = [
    path("", courses.home, name="home"),
    path("healthz", health.healthz),
    path("readyz", health.readyz),
    path("metrics", health.metrics),
    path("api/", include("grading.api.urls")),
    # Accounts
    path("login", auth.LoginView.as_view(form_class=SignInForm), name="login"),
    path("logout", auth.LogoutView.as_view(), name="logout"),
    path("join/<slug:token>", accounts.join, name="join"),
    path("account", accounts.account, name="account"),
    path("account/password", passwords.change, name="password"),
    path("password/forgot", passwords.forgot, name="password_reset"),
    path("password/sent", passwords.sent, name="password_reset_done"),
    path("password/<uidb64>/<token>", passwords.reset, name="password_reset_confirm"),
    path("account/tokens", accounts.create_token, name="token-create"),
    path("account/tokens/<int:pk>/revoke", accounts.revoke_token, name="token-revoke"),
    path("account/invite", accounts.invite_instructor, name="invite-instructor"),
    # A course and its people
    path("courses/new", courses.create, name="course-create"),
    path("courses/<int:pk>", courses.overview, name="course"),
    path("courses/<int:pk>/settings", courses.edit, name="course-settings"),
    path("courses/<int:pk>/gradebook/<slug:lms>.csv", release.download_gradebook, name="gradebook"),
    path("courses/<int:pk>/people", people.people, name="people"),
    path("courses/<int:pk>/people/new", people.add, name="person-add"),
    path("courses/<int:pk>/roster", uploads.upload_roster, name="roster-upload"),
    path("courses/<int:pk>/invite", people.invite, name="invite"),
    path("courses/<int:pk>/links/mail", people.mail_links, name="links-mail"),
    path("courses/<int:pk>/links.csv", people.download_links, name="links-csv"),
    path("invitations/<int:pk>/revoke", people.revoke, name="invitation-revoke"),
    path("people/<int:pk>", people.person, name="person"),
    path("people/<int:pk>/invite", people.invite_person, name="person-invite"),
    path("people/<int:pk>/conflicts", people.declare_conflict, name="conflict-declare"),
    path("conflicts/<int:pk>/remove", people.remove_conflict, name="conflict-remove"),
    # Reviewers' grades
    path("courses/<int:pk>/reviewers", reviewers.reviewers_page, name="reviewers"),
    path("courses/<int:pk>/reviewers.csv", reviewers.reviewers_csv, name="reviewers-csv"),
    path("courses/<int:pk>/mechanism", reviewers.mechanism_page, name="mechanism"),
    path("courses/<int:pk>/mechanism/apply", reviewers.apply_mechanism, name="mechanism-apply"),
    path("people/<int:pk>/quality", reviewers.override_quality, name="quality-override"),
    # Pass/fail criteria
    path("courses/<int:pk>/criteria", criteria.criteria_page, name="criteria"),
    path("courses/<int:pk>/criteria/run", criteria.run_diagnosis, name="criteria-run"),
    # Setting an assignment up
    path(
        "courses/<int:pk>/assignments/new",
        assignments.create,
        {"collects_work": True},
        name="assignment-create",
    ),
    path(
        "courses/<int:pk>/assignments/import",
        assignments.create,
        {"collects_work": False},
        name="assignment-import",
    ),
    path("assignments/<int:pk>", assignments.landing, name="assignment"),
    path("assignments/<int:pk>/settings", assignments.edit, name="assignment-settings"),
    path("assignments/<int:pk>/model", assignments.edit_grading, name="grading-settings"),
    path("assignments/<int:pk>/tolerance", assignments.set_tolerance, name="tolerance"),
    path("assignments/<int:pk>/advance", assignments.advance, name="advance"),
    path("assignments/<int:pk>/copy", assignments.duplicate, name="assignment-copy"),
    path("assignments/<int:pk>/delete", assignments.delete, name="assignment-delete"),
    path("assignments/<int:pk>/rubric", rubrics.edit, name="rubric"),
    path("assignments/<int:pk>/samples", rubrics.samples, name="samples"),
    path("submissions/<int:pk>/delete-sample", rubrics.delete_sample, name="sample-delete"),
    path("assignments/<int:pk>/preview", student.preview, name="preview"),
    path("assignments/<int:pk>/upload", uploads.upload, name="upload"),
    path("uploads/<int:pk>", uploads.preview, name="upload-preview"),
    path("uploads/<int:pk>/columns", uploads.columns, name="upload-columns"),
    path("uploads/<int:pk>/confirm", uploads.confirm, name="upload-confirm"),
    # Students
    path("assignments/<int:pk>/own-work", student.as_reviewers_see_it, name="own-work"),
    *files_under("assignments/<int:pk>/own-work", files.for_author),
    path("assignments/<int:pk>/practice/<int:number>", student.practise, name="practise"),
    path("assignments/<int:pk>/feedback/<int:number>/rate", student.rate, name="rate"),
    path("assignments/<int:pk>/appeal/<slug:kind>", student.appeal, name="appeal-file"),
    path("attachments/<int:pk>", files.original, name="attachment"),
    path("reviews/<int:pk>", reviewing.review_page, name="review"),
    path("reviews/<int:pk>/draft", reviewing.save_draft, name="review-draft"),
    path("reviews/<int:pk>/report", reviewing.report, name="review-report"),
    *files_under("reviews/<int:pk>", files.for_reviewer),
    # Following and checking
    path("assignments/<int:pk>/progress", progress.progress_page, name="progress"),
    path("assignments/<int:pk>/remind", progress.send_reminders, name="remind"),
    path("assignments/<int:pk>/allocate", progress.allocate, name="allocate"),
    path("assignments/<int:pk>/students/<int:student>", progress.student_page, name="student-record"),
    path("assignments/<int:pk>/live", supervision.live, name="live"),
    path("assignments/<int:pk>/grades.csv", supervision.grades_csv, name="grades-csv"),
    path("assignments/<int:pk>/evidence", supervision.run_evidence, name="evidence-run"),
    path("courses/<int:pk>/refit", supervision.refit, name="refit"),
    path("assignments/<int:pk>/claim", checking.claim, name="claim"),
    path("assignments/<int:pk>/give-back", checking.give_back, name="give-back"),
    path("submissions/<int:pk>", checking.submission_page, name="submission"),
    path("submissions/<int:pk>/staff-only", checking.set_staff_only, name="staff-only"),
    *files_under("submissions/<int:pk>", files.for_staff),
    path("checks/<int:pk>/withdraw", checking.withdraw, name="check-withdraw"),
    path("reviews/<int:pk>/moderate", checking.moderate, name="moderate"),
    # Release
    path("assignments/<int:pk>/release", release.release_page, name="release"),
    path("assignments/<int:pk>/release/publish", release.publish, name="publish"),
    path("assignments/<int:pk>/release/changes", release.accept_changes, name="accept-changes"),
    path(
        "assignments/<int:pk>/students/<int:student>/override/<slug:kind>", release.override, name="override"
    ),
    path("overrides/<int:pk>/undo", release.undo_override, name="override-undo"),
    path("assignments/<int:pk>/appeals", release.appeals_page, name="appeals"),
    path("appeals/<int:pk>", release.appeal_page, name="appeal"),
    path("", include("grading.views.planning_urls")),
]
if settings.DEMO:
    urlpatterns.append(path("", include("grading.demo.entrance")))
