"""Sending uploaded files, so that none can run as a page of ours."""

from django.http import FileResponse, Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header

from gradefiles.work import render_page
from grading import visibility
from grading.models import Attachment, Submission

INERT = {"Content-Security-Policy": "sandbox; default-src 'none'", "X-Content-Type-Options": "nosniff"}


def original(attachment: Attachment) -> HttpResponseBase:
    file = attachment.original.open()
    return FileResponse(
        file,
        as_attachment=True,
        filename=attachment.name,
        content_type="application/octet-stream",
        headers=INERT,
    )


def anonymous(submission: Submission | None, number: int, page: int | None = None) -> HttpResponse:
    """The reviewers' copy of the submission's file of that number, or one page of it as a picture."""
    files = list(submission.attachments.defer("text")) if submission else []
    if not 1 <= number <= len(files) or (page is not None and not 1 <= page <= files[number - 1].pages):
        raise Http404("There is no such file.")
    attachment = files[number - 1]
    content = visibility.anonymous_content(attachment)
    if page is not None:
        return HttpResponse(render_page(content, page), content_type="image/jpeg", headers=INERT)
    disposition = content_disposition_header(
        attachment.kind != "image", visibility.anonymous_name(number, attachment)
    )
    return HttpResponse(
        content, content_type=attachment.content_type, headers=INERT | {"Content-Disposition": disposition}
    )
