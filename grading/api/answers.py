"""The shapes that reviews, checks and samples share."""

import math
from typing import Any

from rest_framework import serializers

from grading import rubrics
from grading.models.fields import MAX_COMMENT, MAX_TEXT


class Points(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not math.isfinite(value):
            self.fail("invalid")
        return value


class AnswersSerializer(serializers.Serializer):
    criterion_scores = serializers.DictField(
        child=Points(), required=False, help_text="By the criteria's keys."
    )
    criterion_comments = serializers.DictField(
        child=serializers.CharField(allow_blank=True, max_length=MAX_COMMENT), required=False
    )
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_COMMENT)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name: attrs.pop(name) for name in rubrics.Answers._fields if name in attrs}
        return attrs | {"answers": rubrics.Answers(**given)}


class WorkSerializer(serializers.Serializer):
    text = serializers.CharField(required=False, allow_blank=True, max_length=MAX_TEXT)
    files = serializers.ListField(child=serializers.FileField(), required=False)


class AnonymousFileSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.CharField()
    pages = serializers.IntegerField()
    text = serializers.CharField()


class AnonymousWorkSerializer(serializers.Serializer):
    text = serializers.CharField()
    files = AnonymousFileSerializer(many=True)


class CriterionFeedbackSerializer(serializers.Serializer):
    title = serializers.CharField()
    score = serializers.FloatField(allow_null=True)
    out_of = serializers.FloatField(allow_null=True)
    comment = serializers.CharField()


class FeedbackSerializer(serializers.Serializer):
    number = serializers.IntegerField(required=False, help_text="A peer's, by which it can be rated.")
    from_staff = serializers.BooleanField()
    score = serializers.FloatField()
    comment = serializers.CharField()
    criteria = CriterionFeedbackSerializer(many=True)
    comments_hidden = serializers.BooleanField(required=False)
    is_helpful = serializers.BooleanField(required=False, allow_null=True)
