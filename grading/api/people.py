"""A course's members, invitations and conflicts."""

from typing import Any

from rest_framework import serializers

from grading import access
from grading.actions import accounts, roster, uploads
from grading.api.base import operation, route
from grading.api.uploads import TableSerializer
from grading.models import Conflict, Course, Invitation, Member, UploadKind
from grading.rosters import RosterImport
from grading.views.base import public_url


class MemberSerializer(serializers.ModelSerializer):
    class Meta:
        model = Member
        fields = ["id", "identifier", "name", "email", "role", "section", "group", "is_active"]


class MemberChangeSerializer(MemberSerializer):
    class Meta(MemberSerializer.Meta):
        read_only_fields = ["identifier"]


class InvitationSerializer(serializers.ModelSerializer):
    link = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        fields = ["id", "role", "member", "link", "expires_at"]
        read_only_fields = ["member", "expires_at"]

    def get_link(self, invitation: Invitation) -> str:
        return public_url(self.context["request"], invitation.get_absolute_url())


class PersonalLinksSerializer(serializers.Serializer):
    by_mail = serializers.BooleanField(default=False)


class ConflictSerializer(serializers.ModelSerializer):
    other = serializers.CharField(
        write_only=True, max_length=254, help_text="The other student's ID or email."
    )

    class Meta:
        model = Conflict
        fields = ["id", "first", "second", "other"]
        read_only_fields = ["first", "second"]
        validators: list[Any] = []


class RosterPreviewSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="upload.pk")
    columns = serializers.DictField(source="file.columns", child=serializers.CharField())
    notices = serializers.ListField(child=serializers.CharField())
    new = serializers.IntegerField(source="counts.new")
    changed = serializers.IntegerField(source="counts.changed")
    absent = serializers.IntegerField(
        source="counts.absent", help_text="Enrolled students who are not in the file."
    )


@operation(Course, access.STAFF, lists=MemberSerializer)
def list_members(member: Member, course: Course) -> Any:
    """List a course's members."""
    return course.members.order_by("pk")


@operation(Course, access.INSTRUCTORS, takes=MemberSerializer, gives=MemberSerializer, status=201)
def add_member(member: Member, course: Course, **fields: Any) -> Member:
    """Add a member, who then gets in by a personal link."""
    return roster.add_member(member, course, **fields)


@operation(Member, access.INSTRUCTORS, takes=MemberChangeSerializer, gives=MemberSerializer)
def update_member(member: Member, person: Member, **changes: Any) -> Member:
    """Change a member, or drop them with `is_active`."""
    return roster.update_member(member, person, **changes)


@operation(Course, access.INSTRUCTORS, takes=TableSerializer, gives=RosterPreviewSerializer, status=201)
def upload_roster(member: Member, course: Course, **values: Any) -> RosterImport:
    """Upload a roster, and see what confirming the upload would change."""
    return RosterImport(uploads.receive(member, course, UploadKind.ROSTER, **values))


@operation(Course, access.INSTRUCTORS, lists=InvitationSerializer)
def list_invitations(member: Member, course: Course) -> Any:
    """List the links that still work, personal ones included."""
    return Invitation.valid().filter(course=course).order_by("pk")


@operation(Course, access.INSTRUCTORS, takes=InvitationSerializer, gives=InvitationSerializer, status=201)
def invite(member: Member, course: Course, role: str) -> Invitation:
    """Create an invitation link. A student link serves the whole class, and any other works once."""
    return accounts.invite_to_course(member, course, role)


@operation(Course, access.INSTRUCTORS, takes=PersonalLinksSerializer)
def invite_personally(member: Member, course: Course, by_mail: bool) -> None:
    """Create, and perhaps mail, a personal link for each member without an account."""
    roster.personal_invitations(member, course, by_mail=by_mail)


@operation(Invitation, access.INSTRUCTORS)
def revoke_invitation(member: Member, invitation: Invitation) -> None:
    """Withdraw a link."""
    accounts.revoke_invitation(member, invitation)


@operation(Course, access.STAFF, lists=ConflictSerializer)
def list_conflicts(member: Member, course: Course) -> Any:
    """List the pairs who never review each other."""
    return Conflict.objects.filter(first__course=course).order_by("pk")


@operation(Member, access.STAFF, takes=ConflictSerializer, gives=ConflictSerializer, status=201)
def declare_conflict(member: Member, person: Member, other: str) -> Conflict:
    """Declare a conflict between this student and another."""
    return roster.declare_conflict(member, person, other)


@operation(Conflict, access.STAFF)
def remove_conflict(member: Member, conflict: Conflict) -> None:
    """Remove a conflict."""
    roster.remove_conflict(member, conflict)


routes = [
    route("courses/<int:pk>/members", "members", get=list_members, post=add_member),
    route("members/<int:pk>", "member", patch=update_member),
    route("courses/<int:pk>/roster", "roster", post=upload_roster),
    route("courses/<int:pk>/invitations", "invitations", get=list_invitations, post=invite),
    route("courses/<int:pk>/personal-links", "personal-links", post=invite_personally),
    route("invitations/<int:pk>", "invitation", delete=revoke_invitation),
    route("courses/<int:pk>/conflicts", "conflicts", get=list_conflicts),
    route("members/<int:pk>/conflicts", "conflict-declare", post=declare_conflict),
    route("conflicts/<int:pk>", "conflict", delete=remove_conflict),
]
