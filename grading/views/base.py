"""What all pages share: fetching with authorisation, forms that call actions, and paging."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import pandas as pd
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.db.models import Model
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import get_script_prefix
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from grading import access
from grading.models import Member, User
from mechanisms.errors import InputError

PAGE_SIZE = 50

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A signed-in request. `member` is set on pages about something in a course."""

    user: User
    member: Member


def page_of(model: type[Model], roles: access.Roles) -> Callable[[View], View]:
    """Turns the address's `pk` into the thing itself, for members with these roles."""

    def decorate(view: View) -> View:
        @never_cache
        @login_required
        @wraps(view)
        def fetching(request: Any, pk: int, **rest: Any) -> HttpResponseBase:
            request.member, thing = access.fetch(request.user, model, pk, roles)
            return view(request, thing, **rest)

        return fetching

    return decorate


def button_of(model: type[Model], roles: access.Roles) -> Callable[[Callable[..., Any]], View]:
    """`page_of` for a POST with no page of its own. It goes where the view says, or else back."""

    def decorate(view: Callable[..., Any]) -> View:
        @require_POST
        @page_of(model, roles)
        @wraps(view)
        def pressing(request: Request, thing: Any, **rest: Any) -> HttpResponse:
            try:
                target = view(request, thing, **rest)
            except (InputError, ValidationError) as error:
                target = None
                messages.error(request, " ".join(reasons(error)))
            return redirect(target or _previous_page(request))

        @wraps(view)
        def signed_in(request: Request, **arguments: Any) -> HttpResponseBase:
            # The button's own address is no page to come back to.
            if not request.user.is_authenticated:
                return redirect_to_login(_previous_page(request))
            return pressing(request, **arguments)

        return signed_in

    return decorate


def show(request: Request, template: str, **context: Any) -> HttpResponse:
    if member := getattr(request, "member", None):
        context |= {"member": member, "course": member.course}
    return render(request, template, context)


def form_page(
    request: Request,
    form: BaseForm,
    act: Callable[..., Any],
    template: str = "form_page.html",
    to_show: Callable[[], dict[str, Any]] = dict,
    /,
    **context: Any,
) -> HttpResponse:
    """Shows a form, or hands its values to `act` and goes where that says. A refusal is shown on the form.

    `to_show` gives context that is too dear to work out for a POST that succeeds.
    """
    if form.is_bound and form.is_valid():
        try:
            return redirect(act(**form.cleaned_data) or request.path)
        except (InputError, ValidationError) as error:
            form.add_error(None, ValidationError(reasons(error)))
    return show(request, template, form=form, **context, **to_show())


def posted(request: HttpRequest) -> dict[str, Any]:
    """The arguments that bind a form to a POST, and leave it unbound otherwise."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


def values_of(form: BaseForm) -> dict[str, Any]:
    if not form.is_valid():
        raise InputError(" ".join(str(message) for errors in form.errors.values() for message in errors))
    return form.cleaned_data


def reasons(error: InputError | ValidationError) -> list[str]:
    return error.messages if isinstance(error, ValidationError) else [str(error)]


def paged(request: HttpRequest, items: Any) -> Page:
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))


def sorted_by(request: HttpRequest, table: pd.DataFrame, keys: Sequence[str]) -> tuple[str, pd.DataFrame]:
    """The order that the address asks for, or else the first of `keys`, and the table in that order."""
    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in keys else keys[0]
    return sort, table.sort_values(sort.removeprefix("-"), ascending=not sort.startswith("-"), kind="stable")


def public_url(request: HttpRequest, path: str) -> str:
    """For others to open, so outside the root of any launch from an LMS."""
    path = path.replace(get_script_prefix(), "/", 1)
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def search_text(request: HttpRequest, name: str = "q") -> str:
    return request.GET.get(name, "").replace("\0", "").strip()[:200]


def csv_download(text: str, name: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=f"{name}.csv")
    return HttpResponse(
        text, content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )


def _previous_page(request: HttpRequest) -> str:
    address = request.headers.get("Referer", "")
    return address if url_has_allowed_host_and_scheme(address, {request.get_host()}) else get_script_prefix()
