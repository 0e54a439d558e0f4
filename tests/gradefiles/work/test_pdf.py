import io
import re
import zlib
from concurrent.futures import ThreadPoolExecutor

import pikepdf
import pytest
from pikepdf import Dictionary, Name
from PIL import Image

from gradefiles.work import anonymise, render_page
from mechanisms.errors import InputError
from tests.planted_files import VISIBLE, everything_in, planted_pdf

PLANTED = planted_pdf("Quillfeather")


def saved(pdf, **options):
    data = io.BytesIO()
    pdf.save(data, stream_decode_level=pikepdf.StreamDecodeLevel.none, **options)
    return data.getvalue()


def blank(*sizes):
    pdf = pikepdf.new()
    for size in sizes:
        pdf.add_blank_page(page_size=size)
    return pdf


def test_the_copy_looks_the_same():
    clean = anonymise(PLANTED, "a.pdf")
    page = render_page(clean.data, 1)
    assert (clean.kind, clean.pages) == ("pdf", 1)
    assert page == render_page(PLANTED, 1) != render_page(saved(blank((612, 792))), 1)


def test_text_notes_and_web_links_stay_while_scripts_and_ids_go():
    clean = anonymise(PLANTED, "a.pdf").data
    text = everything_in(clean)
    assert all(kept in text for kept in (VISIBLE, "Check this.", "https://example.org/tides"))
    assert not any(gone in text for gone in ("/JavaScript", "/Launch", "/GoToR", "/ByteRange"))
    assert bytes(pikepdf.open(io.BytesIO(PLANTED)).trailer.ID[0]).hex() not in text


def test_a_bookmark_named_after_a_merged_file_is_renamed():
    pdf = blank((612, 792))
    with pdf.open_outline() as outline:
        outline.root += [pikepdf.OutlineItem("Quillfeather_1.pdf", 0), pikepdf.OutlineItem("Method", 0)]
    clean = pikepdf.open(io.BytesIO(anonymise(saved(pdf), "a.pdf").data))
    assert [item.title for item in clean.open_outline().root] == ["Untitled", "Method"]


def test_a_reference_to_missing_metadata_does_no_harm():
    data = re.sub(rb"/Metadata \d+ 0 R", lambda found: b"/Metadata null".ljust(len(found[0])), PLANTED)
    assert data != PLANTED and anonymise(data, "a.pdf") == anonymise(PLANTED, "a.pdf")


def test_only_a_password_needed_for_reading_is_refused():
    def locked(user):
        data = io.BytesIO()
        pikepdf.open(io.BytesIO(PLANTED)).save(data, encryption=pikepdf.Encryption(owner="x", user=user))
        return data.getvalue()

    assert render_page(anonymise(locked(""), "a.pdf").data, 1) == render_page(PLANTED, 1)
    with pytest.raises(InputError, match="password"):
        anonymise(locked("secret"), "a.pdf")


def test_pages_render_from_many_threads_at_a_bounded_size():
    pdf = saved(blank((600, 300), (600, 900), (10, 14_400)))
    with ThreadPoolExecutor(2) as threads:
        pages = threads.map(lambda number: render_page(pdf, number), [1, 2, 3] * 4)
    assert [Image.open(io.BytesIO(page)).size for page in pages] == [
        (1200, 600),
        (1200, 1800),
        (9, 12_000),
    ] * 4


@pytest.mark.parametrize("number", [0, 2])
def test_a_page_that_is_not_there_is_an_input_error(number):
    with pytest.raises(InputError, match=f"no page {number}"):
        render_page(PLANTED, number)


def test_too_many_pages_are_refused():
    with pytest.raises(InputError, match="1,000 pages"):
        anonymise(saved(blank(*[(9, 9)] * 1_001)), "a.pdf")


def test_too_many_pixels_are_refused():
    pdf = blank((9, 9))
    image = pdf.make_stream(b"0", Subtype=Name.Image, Width=9_000, Height=9_000)
    pdf.pages[0].Resources = Dictionary(XObject=Dictionary(A=image))
    with pytest.raises(InputError, match="megapixels"):
        anonymise(saved(pdf), "a.pdf")


def test_streams_that_unpack_too_far_are_refused():
    pdf, packed = blank((9, 9)), zlib.compress(bytes(10**7))
    pdf.pages[0].Contents = [pdf.make_stream(packed, Filter=Name.FlateDecode) for _ in range(51)]
    with pytest.raises(InputError, match="500 MB"):
        anonymise(saved(pdf), "a.pdf")
