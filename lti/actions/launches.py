"""From an OIDC login to a visit."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from grading import access
from grading.actions.base import changing, log
from grading.models import Assignment, Course, Phase, Role
from grading.models.fields import new_token
from lti.actions.links import find_link
from lti.actions.people import enrol_launched
from lti.claims import LINK_PARAMETER, Launch
from lti.errors import Refusal
from lti.jobs.roster import request_sync
from lti.models import Context, Deployment, Login, Registration, Visit
from lti.models.launch import digest_of
from lti.roles import lesser

LOGIN_LASTS = timedelta(minutes=10)
VISIT_LASTS = timedelta(hours=12)
ROSTER_FRESH_FOR = timedelta(minutes=10)
MOST_SITES = 20
NOT_YET = "This assignment is not ready yet"
COME_BACK = "Your instructor has not finished setting it up. You have nothing to do now: come back later."
SPENT = "This launch has been used or has expired. Open it again from your course."


@dataclass(frozen=True, repr=False)
class Admission:
    visit: Visit
    secret: str
    assignment: Assignment | None


def begin_login(registration: Registration, storage_target: str = "") -> tuple[Login, str]:
    """Returns the secret too, for the browser to keep."""
    secret = new_token()
    login = Login.objects.create(
        registration=registration, secret_digest=digest_of(secret), storage_target=storage_target
    )
    return login, secret


def find_login(state: str) -> Login | None:
    return Login.objects.select_related("registration").filter(state=state).first()


def spend(login: Login, **still: Any) -> None:
    """Of any number of answers to one login, one goes on."""
    fresh = Login.objects.filter(
        pk=login.pk, created_at__gt=timezone.now() - LOGIN_LASTS, registration__is_active=True
    )
    if not fresh.filter(**still).update(is_answered=True, claims=None):
        raise Refusal(SPENT)


def hold(login: Login, verified: dict[str, Any], launch: Launch) -> None:
    """Keeps a launch until the browser has shown that it began it."""
    _learn_sites(login.registration, launch)
    Login.objects.filter(pk=login.pk).update(claims=verified)


def admit(registration: Registration, launch: Launch) -> Admission:
    """Creates or updates the course, the member and the link, and asks for the roster when staff arrive."""
    role = launch.person.role
    _learn_sites(registration, launch)
    deployment = _deployment(registration, launch)
    if role is None:
        raise Refusal(
            "Your LMS does not list you in this course. Ask its instructor to add you.",
            "You are not in this course",
            403,
        )
    context = _context(deployment, launch)
    with changing(context.course, quietly=True):
        _update(context, deployment, launch)
        enrolment = enrol_launched(context, launch.person)
        member = enrolment.member
        # A role that an instructor chose here outranks the LMS's.
        member.role = lesser(role, member.role) if member.role == enrolment.reported["role"] else member.role
        link = None if launch.is_deep_link or not member.is_active else find_link(context, launch, member)
        if member.is_staff:
            request_sync(context, unless_within=ROSTER_FRESH_FOR)
        is_masquerade = bool(launch.custom("masquerader"))
        if is_masquerade:
            log(None, "viewed as", context.course, member_id=member.pk)
    if not member.is_active:
        raise Refusal(
            "Staff have taken you out of peer review in this course. Ask your instructor.",
            "You are not in this course",
            403,
        )
    errand = _errand(launch, is_linked=link is not None)
    if errand and not member.is_staff and launch.is_deep_link:
        raise Refusal(
            "Only the course's instructors and assistants can add an assignment.", "Not allowed", 403
        )
    if not member.is_staff and (errand or (link and link.assignment.phase == Phase.DRAFT)):
        raise Refusal(COME_BACK, NOT_YET, 200)
    secret = new_token()
    visit = Visit.objects.create(
        secret_digest=digest_of(secret),
        context=context,
        user=member.user,  # type: ignore[misc]
        role=member.role,
        is_masquerade=is_masquerade,
        time_zone=launch.time_zone,
        errand=errand,
        expires_at=timezone.now() + VISIT_LASTS,
    )
    return Admission(visit, secret, link.assignment if link else None)


def set_errand(visit: Visit, errand: dict[str, Any]) -> None:
    visit.errand = errand
    visit.save(update_fields=["errand"])


def exchange(visit: Visit, ticket: str) -> str:
    """Swaps a secret that was written into a page for a new one, so that it works once."""
    secret = new_token()
    held = Visit.objects.filter(pk=visit.pk, secret_digest=digest_of(ticket))
    if not visit.is_opened_by(ticket) or not held.update(secret_digest=digest_of(secret), errand={}):
        raise Refusal(SPENT)
    return secret


def end(visit: Visit) -> None:
    Visit.objects.filter(pk=visit.pk).update(expires_at=timezone.now())


def _errand(launch: Launch, is_linked: bool) -> dict[str, Any]:
    if launch.is_deep_link:
        return {"linking": launch.linking, "deployment": launch.deployment}
    # With neither a token nor a column it is the course's menu, not an activity.
    if not is_linked and (launch.custom(LINK_PARAMETER) or launch.line_item_url):
        return {"identifier": launch.link, "line_item_url": launch.line_item_url, "title": launch.link_title}
    return {}


def _learn_sites(registration: Registration, launch: Launch) -> None:
    """A Canvas school's own domain may appear in nothing but its signed launches."""
    new = [site for site in launch.sites if site not in registration.frame_ancestors]
    if new and len(registration.sites) < MOST_SITES:
        registration.sites += new
        registration.save(update_fields=["sites"])


def _deployment(registration: Registration, launch: Launch) -> Deployment:
    deployment = registration.deployments.filter(identifier=launch.deployment).first()
    if deployment is None and not registration.accepts_new_deployments:
        raise Refusal(
            f"Secondmark's administrator has not added the deployment {launch.deployment}. Please tell them.",
            status=403,
        )
    return deployment or registration.deployments.get_or_create(identifier=launch.deployment)[0]


def _context(deployment: Deployment, launch: Launch) -> Context:
    registration = deployment.registration
    known = registration.contexts.select_related("course").filter(identifier=launch.context)
    if context := known.first():
        return context
    if launch.person.role != Role.INSTRUCTOR:
        is_staff = launch.person.role in access.STAFF
        raise Refusal(
            "An instructor has to open it first. After that it will open for you." if is_staff else COME_BACK,
            NOT_YET,
            200,
        )
    with transaction.atomic():
        # Two first launches at once make one course.
        Registration.objects.select_for_update(no_key=True).get(pk=registration.pk)
        if context := known.first():
            return context
        source = Course.objects.filter(
            lms__registration=registration, lms__identifier__in=launch.copied_from[:1]
        )
        inherited: Any = source.values("mechanism", "bias_correction").first() or {}
        course = Course.objects.create(
            title=launch.course_title, department_id=deployment.department_id_in_force, **inherited
        )
        log(None, "course created", course)
        return registration.contexts.create(identifier=launch.context, deployment=deployment, course=course)


def _update(context: Context, deployment: Deployment, launch: Launch) -> None:
    given = {
        "deployment_id": deployment.pk,
        "roster_url": launch.roster_url,
        "line_items_url": launch.line_items_url,
    }
    if changes := {name: value for name, value in given.items() if value and value != getattr(context, name)}:
        Context.objects.filter(pk=context.pk).update(**changes)
        context.refresh_from_db(fields=list(changes))
    if "deployment_id" in changes and deployment.department_id_in_force:
        Course.objects.filter(pk=context.course_id).update(department=deployment.department_id_in_force)
