"""Forgetting a student, or a course that nobody has touched for long."""

from datetime import timedelta

from axes.models import AccessAttempt
from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet, Value
from django.db.models.functions import Coalesce, Concat
from django.utils import timezone

from grading.actions.base import changing, log
from grading.actions.roster import roster_changed
from grading.models import Attachment, Check, Course, Estimate, Member, Review, Submission, User

NO_WORDS = {"comment": "", "criterion_comments": {}}
# Their rows keep classmates' grades standing. Every other row that points at the member is deleted.
KEPT = {"reviews", "authorships"}


def erase_student(member: Member) -> None:
    """Removes their name, ids, work, words, grades and account. The scores stay, under no name. Starts a refit."""
    course = member.course
    with changing(member):
        user, nobody = member.user, f"erased-{member.pk}"
        shared = Submission.objects.alias(count=Count("authorships")).filter(
            count__gt=1, assignment__course=course
        )
        own = Submission.objects.filter(
            pk__in=list(member.submissions.exclude(pk__in=shared).values_list("pk", flat=True))
        )
        Attachment.objects.filter(submission__in=own).delete()
        # The group keeps its files, but their names may be this student's.
        Attachment.objects.filter(submission__authors=member).update(name=Concat(Value("file"), "extension"))
        Check.objects.filter(submission__in=own).update(**NO_WORDS)
        Review.objects.filter(Q(reviewer=member) | Q(submission__in=own)).update(
            **NO_WORDS, draft=None, report=""
        )
        own.update(text="", receipt="", label=nobody)
        for relation in Member._meta.get_fields(include_hidden=True):
            if (
                relation.auto_created
                and not relation.concrete
                and not relation.many_to_many
                and relation.name not in KEPT
            ):
                relation.related_model._base_manager.filter(**{relation.field.name: member}).delete()  # type: ignore[union-attr]
        blanks = dict.fromkeys(["name", "email", "section", "group"], "")
        Member.objects.filter(pk=member.pk).update(
            **blanks, identifier=nobody, user=None, lms_ids={}, quality_override=None, is_active=False
        )
        # These hold identifiers too.
        course.uploads.all().delete()
        course.jobs.filter(kind__in=["fit", "metagrade-preview"]).update(result=None)
        Estimate.objects.filter(assignment__course=course).delete()
        if user:
            _forget_unneeded(User.objects.filter(pk=user.pk))
        log(None, "student erased", course, member_id=member.pk)
        roster_changed(course)


def idle_courses(days: int) -> QuerySet[Course]:
    """Those in which no person has done anything for this long."""
    last_used = Coalesce(Max("events__at", filter=Q(events__actor_id__isnull=False)), "created_at")
    return Course.objects.annotate(last_used=last_used).filter(
        last_used__lt=timezone.now() - timedelta(days=days)
    )


@transaction.atomic
def delete_course(course: Course) -> None:
    """With its files, its log and the accounts that were only there for it."""
    users = list(course.members.values_list("user", flat=True))
    course.delete()
    _forget_unneeded(User.objects.filter(pk__in=users))


def _forget_unneeded(users: QuerySet[User]) -> None:
    unneeded = users.filter(memberships=None, departments=None, is_superuser=False, can_create_courses=False)
    AccessAttempt.objects.filter(username__in=unneeded.values("username")).delete()
    unneeded.delete()
