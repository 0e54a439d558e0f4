import io

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, ImageSequence

from gradefiles.work import anonymise
from gradefiles.work.image_segments import strip_jpeg_2000
from gradefiles.work.images import clean_embedded_image
from mechanisms.errors import InputError
from tests.planted_files import everything_in, picture, planted_image


def opened(data):
    return Image.open(io.BytesIO(data))


def as_shown(data):
    image = ImageOps.exif_transpose(opened(data))
    if profile := image.info.get("icc_profile"):
        image = ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"))
    return np.asarray(image.convert("RGB"), dtype=int)


@pytest.mark.parametrize(
    ("kind", "options"),
    [("JPEG", {}), ("JPEG", {"progressive": True}), ("JPEG", {"restart_marker_rows": 1})]
    + [(kind, {}) for kind in ("PNG", "GIF", "WEBP")],
)
def test_an_upright_image_keeps_every_pixel_and_colour(kind, options):
    data = planted_image("Zoë", kind, **options)
    assert np.array_equal(as_shown(anonymise(data, "a").data), as_shown(data))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_the_orientation_is_applied(kind, orientation):
    data = planted_image("Quillfeather", kind, orientation)
    clean = anonymise(data, "a").data
    assert not opened(clean).getexif() and "Quillfeather" not in everything_in(clean)
    assert np.abs(as_shown(clean) - as_shown(data)).mean() < 2


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_an_animation_keeps_its_frames(kind):
    frames = {"save_all": True, "append_images": [picture().rotate(180)], "duration": 70, "loop": 3}
    data = planted_image("Zoë", kind, **frames)

    def played(data):
        each = ImageSequence.Iterator(opened(data))
        return [(frame.convert("RGB").tobytes(), frame.info["duration"]) for frame in each]

    clean = anonymise(data, "a").data
    assert len(played(clean)) == 2 and played(clean) == played(data)
    assert opened(clean).info["loop"] == 3


def test_a_second_picture_behind_a_photo_is_dropped():
    photo = planted_image("Zoë", "JPEG")
    assert anonymise(photo + planted_image("Zoë", "JPEG"), "a") == anonymise(photo, "a")


def test_a_photo_in_a_document_keeps_only_its_orientation():
    clean, _ = clean_embedded_image(planted_image("Zoë", "JPEG", 6))
    assert dict(opened(clean).getexif()) == {0x0112: 6}


def test_a_tiff_in_a_document_becomes_a_png():
    saved = io.BytesIO()
    picture().save(saved, "TIFF", artist="Quillfeather")
    clean, content_type = clean_embedded_image(saved.getvalue())
    assert content_type == "image/png" and opened(clean).tobytes() == picture().tobytes()
    assert "Quillfeather" not in everything_in(clean)


def test_an_emf_loses_its_title_and_comments():
    def numbers(*values):
        return np.array(values, "<u4").tobytes()

    header = numbers(1, 96, *[0] * 8) + b" EMF" + numbers(0, 0, 0, 0, 4, 88, *[0] * 5)
    drawing, end = numbers(54, 16, 7, 7), numbers(14, 20, 0, 16, 20)
    data = header + "Zoë!".encode("utf-16-le") + numbers(70, 20, 8) + b"GDICZoe!" + drawing + end
    assert clean_embedded_image(data)[0] == header + bytes(8) + numbers(70, 20, 8, 0, 0) + drawing + end


def test_a_jpeg_2000_loses_its_xml():
    saved = io.BytesIO()
    picture().save(saved, "JPEG2000")
    assert strip_jpeg_2000(saved.getvalue() + b"\0\0\0\x0bxml Zoe") == saved.getvalue()


@pytest.mark.parametrize("side", [8_001, 60_000])
def test_too_many_pixels_are_refused(side):
    data = bytearray(planted_image("Zoë", "JPEG"))
    frame = data.index(b"\xff\xc0\0\x11")
    data[frame + 5 : frame + 9] = side.to_bytes(2) * 2
    with pytest.raises(InputError, match="64 megapixels"):
        anonymise(bytes(data), "a.jpg")


def test_too_many_segments_are_refused():
    with pytest.raises(InputError, match="200,000 segments"):
        anonymise(b"\xff\xd8" + b"\xff\xfe\0\2" * 200_001, "a.jpg")
