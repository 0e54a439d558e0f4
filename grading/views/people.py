"""Who is in a course."""

from copy import copy
from functools import partial

import pandas as pd
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from gradefiles import to_csv
from grading import access
from grading.actions import accounts, roster
from grading.forms.courses import ConflictForm, InvitationForm, MemberForm, NewMemberForm, QualityForm
from grading.models import Conflict, Course, Invitation, Member
from grading.reviewers import model_traits
from grading.views.base import (
    Request,
    button_of,
    csv_download,
    form_page,
    page_of,
    paged,
    posted,
    public_url,
    search_text,
    show,
    values_of,
)


@page_of(Course, access.STAFF)
def people(request: Request, course: Course) -> HttpResponse:
    text = search_text(request)
    matches = (
        Q(name__icontains=text)
        | Q(identifier__icontains=text)
        | Q(section__iexact=text)
        | Q(group__iexact=text)
    )
    return show(
        request,
        "courses/people.html",
        title="People",
        page=paged(
            request, course.members.filter(matches).order_by("-is_active", "role", "name", "identifier")
        ),
        invitations=Invitation.valid().filter(course=course, member=None)
        if request.member.is_instructor
        else (),
        waiting=course.members.filter(user=None, is_active=True).count(),
        form=InvitationForm(),
    )


@page_of(Course, access.INSTRUCTORS)
def add(request: Request, course: Course) -> HttpResponse:
    act = partial(roster.add_member, request.member, course)
    return form_page(
        request,
        NewMemberForm(**posted(request)),
        act,
        frame="courses/frame.html",
        title="Add a person",
        submit="Add",
    )


@page_of(Member, access.STAFF)
def person(request: Request, person: Member) -> HttpResponse:
    conflicts = Conflict.objects.filter(Q(first=person) | Q(second=person)).select_related("first", "second")
    return form_page(
        request,
        MemberForm(**posted(request), instance=copy(person)),
        partial(roster.update_member, request.member, person),
        "courses/person.html",
        title=str(person),
        person=person,
        invitations=Invitation.valid().filter(member=person) if request.member.is_instructor else (),
        conflicts=[
            (conflict, conflict.second if conflict.first == person else conflict.first)
            for conflict in conflicts
        ],
        conflict_form=ConflictForm(),
        quality_form=QualityForm(initial={"quality": person.quality_override}),
        traits=model_traits(person),
        assignments=person.course.assignments.all(),
    )


@button_of(Course, access.INSTRUCTORS)
def invite(request: Request, course: Course) -> None:
    accounts.invite_to_course(request.member, course, **values_of(InvitationForm(request.POST)))


@button_of(Member, access.INSTRUCTORS)
def invite_person(request: Request, person: Member) -> None:
    roster.personal_invitations(request.member, person.course, [person])


@button_of(Course, access.INSTRUCTORS)
def mail_links(request: Request, course: Course) -> None:
    count = len(roster.personal_invitations(request.member, course, by_mail=True))
    messages.success(request, f"Mailing {count} link{'s' * (count != 1)}.")


@require_POST
@page_of(Course, access.INSTRUCTORS)
def download_links(request: Request, course: Course) -> HttpResponse:
    rows = [
        (
            link.member.identifier,
            link.member.name,
            link.member.email,
            public_url(request, link.get_absolute_url()),
        )
        for link in roster.personal_invitations(request.member, course)
        if link.member
    ]
    return csv_download(
        to_csv(pd.DataFrame(rows, columns=["student", "name", "email", "link"])), f"{course} links"
    )


@button_of(Invitation, access.INSTRUCTORS)
def revoke(request: Request, invitation: Invitation) -> None:
    accounts.revoke_invitation(request.member, invitation)


@button_of(Member, access.STAFF)
def declare_conflict(request: Request, person: Member) -> None:
    roster.declare_conflict(request.member, person, **values_of(ConflictForm(request.POST)))


@button_of(Conflict, access.STAFF)
def remove_conflict(request: Request, conflict: Conflict) -> None:
    roster.remove_conflict(request.member, conflict)
