"""Tying the LMS's activities to assignments, through copies and resets."""

from django.db import transaction
from django.db.models import Q

from grading import access
from grading.actions.assignments import clone, create_assignment
from grading.actions.base import acting, log
from grading.grades import SUBMISSION
from grading.models import Assignment, Course, Member, Role
from lti.actions.deliveries import point_column
from lti.claims import LINK_PARAMETER, Launch
from lti.gradebook import same_column
from lti.models import Column, Context, Enrolment, Link
from mechanisms.errors import InputError


@transaction.atomic
def make_link(
    actor: Member,
    context: Context,
    assignment: Assignment | None,
    title: str = "",
    identifier: str = "",
    line_item_url: str = "",
) -> Link:
    """To this assignment, or else to a new draft. With an `identifier`, the activity exists already."""
    assignment = assignment or create_assignment(actor, context.course, title=title, collects_work=True)
    with acting(actor, assignment, access.STAFF):
        link = Link.objects.create(context=context, assignment=assignment)
        log(actor, "linked to the LMS", assignment)
        if identifier:
            _bind(link, identifier, line_item_url)
    return link


def find_link(context: Context, launch: Launch, member: Member) -> Link | None:
    """The link that was launched. An instructor's launch of a copy clones it. Needs the course's lock."""
    token = launch.custom(LINK_PARAMETER)
    bound = context.links.filter(identifier=launch.link).first()
    link = bound
    if token and not (bound and bound.token == token):
        # Teachers can edit the token, so it opens nothing but this course's links.
        link = context.links.filter(token=token, identifier="").first() or bound
        if link is None and member.is_instructor and (source := _source(context, launch, member, token)):
            link = Link.objects.create(
                context=context, token=token, assignment=clone(source.assignment, context.course)
            )
            log(member, "assignment copied", link.assignment, source=source.assignment_id)
    if link:
        _bind(link, launch.link, launch.line_item_url)
        if link.title != launch.link_title:
            Link.objects.filter(pk=link.pk).update(title=launch.link_title)
    return link


def start_new_term(actor: Member, course: Course) -> Course:
    """For a course that the LMS has reset, which keeps its ids. Its activities open fresh copies from now on."""
    with acting(actor, course, access.INSTRUCTORS):
        context = Context.objects.filter(course=course).first()
        if context is None:
            raise InputError("This course is no longer the one that the LMS opens.")
        kept = ("title", "department_id", "mechanism", "bias_correction")
        fresh = Course.objects.create(**{name: getattr(course, name) for name in kept})
        for assignment in course.assignments.all():
            copy = clone(assignment, fresh)
            context.links.filter(assignment=assignment).update(assignment=copy)
            for column in assignment.lms_columns.all():
                Column.objects.create(assignment=copy, kind=column.kind, url=column.url, state=column.state)
        Column.objects.filter(assignment__course=course).delete()
        for enrolment in Enrolment.objects.filter(
            member__course=course, member__is_active=True, member__role__in=access.STAFF
        ):
            member = enrolment.member
            member.pk, member.course, enrolment.pk = None, fresh, None
            member.save()
            enrolment.member = member
            enrolment.save()
        context.course, context.earlier_course_ids = fresh, [*context.earlier_course_ids, course.pk]
        context.roster_asked_at = context.roster_read_at = None
        context.save()
        log(actor, "term ended", course, successor=fresh.pk)
    return fresh


def _source(context: Context, launch: Launch, member: Member, token: str) -> Link | None:
    """What a copied activity was copied from: this course, an ancestor, or another course of the same instructor."""
    lineage = [context.identifier, *launch.copied_from]
    own = Member.objects.filter(user=member.user_id, role=Role.INSTRUCTOR, is_active=True).values("course")
    links = Link.objects.filter(
        Q(context__identifier__in=lineage) | Q(context__course__in=own),
        token=token,
        context__registration=context.registration,
    )

    def distance(link: Link) -> tuple[bool, int, int]:
        # An activity and its duplicate share a token, so only their titles tell them apart.
        where = link.context.identifier
        steps = lineage.index(where) if where in lineage else len(lineage)
        return link.title != launch.link_title, steps, -link.context_id

    return min(links.select_related("context"), key=distance, default=None)


def _bind(link: Link, identifier: str, line_item_url: str) -> None:
    if link.identifier != identifier:
        # The teacher has pointed the activity at another assignment, whose grades now have its column.
        for earlier in Link.objects.filter(context=link.context_id, identifier=identifier):
            Column.objects.filter(assignment=earlier.assignment_id, url=earlier.line_item_url).exclude(
                assignment=link.assignment_id
            ).delete()
            earlier.delete()
        link.identifier = identifier
        link.save(update_fields=["identifier"])
    # A launch may lack the claim, as Moodle's does once an activity has two columns.
    if line_item_url and not (link.line_item_url and same_column(link.line_item_url, line_item_url)):
        link.line_item_url = line_item_url
        link.save(update_fields=["line_item_url"])
        point_column(
            Column.objects.get_or_create(assignment=link.assignment, kind=SUBMISSION)[0], line_item_url
        )
