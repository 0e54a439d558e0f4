"""Who is in a course."""

from django.db.models import Q
from django.http import HttpResponse

from grading import access
from grading.actions import accounts
from grading.forms.courses import InvitationForm
from grading.models import Course, Invitation
from grading.views.base import Request, button_of, page_of, paged, search_text, show, values_of


@page_of(Course, access.STAFF)
def people(request: Request, course: Course) -> HttpResponse:
    text = search_text(request)
    members = course.members.filter(Q(name__icontains=text) | Q(identifier__icontains=text))
    return show(
        request,
        "courses/people.html",
        title="People",
        page=paged(request, members.order_by("role", "name", "identifier")),
        invitations=Invitation.valid().filter(course=course) if request.member.is_instructor else (),
        form=InvitationForm(),
    )


@button_of(Course, access.INSTRUCTORS)
def invite(request: Request, course: Course) -> None:
    accounts.invite_to_course(request.member, course, **values_of(InvitationForm(request.POST)))


@button_of(Invitation, access.INSTRUCTORS)
def revoke(request: Request, invitation: Invitation) -> None:
    accounts.revoke_invitation(request.member, invitation)
