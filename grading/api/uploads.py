"""Uploading reviews and staff grades."""

from typing import Any

from rest_framework import serializers

from grading import access
from grading.actions import roster, uploads
from grading.api.base import operation, route
from grading.importing import ScoreImport
from grading.models import Assignment, Member, Upload, UploadKind


class TableSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="CSV, TSV or XLSX.")
    columns = serializers.JSONField(required=False, help_text='Headers for our columns: {"score": "Mark"}.')

    def validate_columns(self, value: Any) -> dict[str, str]:
        columns = serializers.DictField(child=serializers.CharField(allow_blank=True)).run_validation(value)
        return {serializers.SlugField().run_validation(name): header for name, header in columns.items()}


class UploadSerializer(TableSerializer):
    kind = serializers.ChoiceField(
        [UploadKind.REVIEWS.value, UploadKind.STAFF.value], default=UploadKind.REVIEWS.value
    )


class PartSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="What the file calls the assignment.")
    assignment = serializers.IntegerField(
        source="assignment.pk", allow_null=True, help_text="Null if it is new."
    )
    new = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class PreviewSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="upload.pk")
    columns = serializers.DictField(source="file.columns", child=serializers.CharField())
    notices = serializers.ListField(child=serializers.CharField())
    parts = PartSerializer(many=True)


class ConfirmSerializer(serializers.Serializer):
    drop_absent = serializers.BooleanField(
        default=False, write_only=True, help_text="For a roster: drop those who are not in it."
    )
    assignments = serializers.ListField(child=serializers.IntegerField(), read_only=True)


@operation(Assignment, access.INSTRUCTORS, takes=UploadSerializer, gives=PreviewSerializer, status=201)
def upload_scores(member: Member, assignment: Assignment, **values: Any) -> ScoreImport:
    """Upload reviews or staff grades, and see what was understood.

    Nothing is imported until the upload is confirmed, which must be within a day.
    """
    return ScoreImport(uploads.receive(member, assignment, **values))


@operation(Upload, access.INSTRUCTORS, takes=ConfirmSerializer, gives=ConfirmSerializer)
def confirm_upload(member: Member, upload: Upload, drop_absent: bool) -> dict[str, Any]:
    """Import an upload."""
    if upload.kind == UploadKind.ROSTER:
        roster.import_roster(member, upload, drop_absent)
        return {"assignments": []}
    return {"assignments": [assignment.pk for assignment in uploads.confirm(member, upload)]}


routes = [
    route("assignments/<int:pk>/uploads", "uploads", post=upload_scores),
    route("uploads/<int:pk>/confirm", "upload-confirm", post=confirm_upload),
]
