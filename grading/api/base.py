"""Declares an API operation once, for its rights, its validation and the OpenAPI schema alike."""

import inspect
from collections.abc import Callable
from typing import Any

import pandas as pd
from django.db.models import Model
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from grading import access
from grading.api.parsers import JSONParser
from grading.records import records

Handler = Callable[..., Any]
Shape = type[serializers.BaseSerializer]
FILE: Any = OpenApiTypes.BINARY


def operation(
    model: type[Model] | None = None,
    roles: access.Roles = (),
    *,
    takes: Shape | None = None,
    gives: Shape | None = None,
    lists: Shape | None = None,
    status: int = 200,
) -> Callable[[Handler], Handler]:
    """Wraps `handler(member, thing, **values)`, or without a model `handler(user, **values)`.

    The address's `pk` names a `model`, open to these `roles`. The body is read by `takes`. What the handler
    returns is written by `gives`, or page by page by `lists`; None is 204. Its docstring is the description.
    """

    def decorate(handler: Handler) -> Handler:
        def method(view: GenericAPIView, request: Any, pk: int = 0, **values: Any) -> HttpResponseBase:
            subject: tuple[Any, ...] = (
                access.fetch(request.user, model, pk, roles) if model else (request.user,)
            )
            context = {"request": request, "viewer": subject[0]}
            if takes:
                body = takes(data=request.data, partial=request.method == "PATCH", context=context)
                body.is_valid(raise_exception=True)
                values |= body.validated_data
            result = handler(*subject, **values)
            if isinstance(result, HttpResponseBase):
                return result
            if lists:
                rows: Any = _Records(result) if isinstance(result, pd.DataFrame) else result
                page = view.paginate_queryset(rows)
                return view.get_paginated_response(lists(page, many=True, context=context).data)
            if gives is None or result is None:
                return Response(status=204)
            return Response(gives(result, context=context).data, status=status)

        summary, _, details = inspect.cleandoc(handler.__doc__ or "").partition("\n\n")
        who = f"Open to: {', '.join(roles)}." if model else ""
        answer = lists(many=True) if lists else gives
        area = handler.__module__.rpartition(".")[2]
        return extend_schema(
            operation_id=f"{area}_{handler.__name__}",
            tags=[area],
            summary=summary.removesuffix("."),
            description=f"{details}\n\n{who}".strip() or summary,
            request=takes,
            responses={status if answer else 204: answer},
        )(method)

    return decorate


def route(address: str, name: str, **methods: Handler) -> URLPattern:
    view: Any = type(
        "Endpoint", (GenericAPIView,), {"parser_classes": [JSONParser, MultiPartParser], **methods}
    )
    return path(address, view.as_view(), name=f"api-{name}")


class _Records:
    """A table that the paginator can slice into rows, with None for blanks."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: slice) -> list[dict[str, Any]]:
        return records(self.table.iloc[rows])
