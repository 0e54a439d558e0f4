"""The time to make a reviewer's copy of a file, beside the `mat2` and `exiftool` commands where installed.

Run `python -m benchmarks.anonymising`.
"""

import io
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pikepdf
from PIL import Image

from gradefiles.work import anonymise, render_page, warm_up
from tests.planted_files import planted_docx, planted_image, planted_pdf

NAME = "Zoe Quillfeather"
BASELINES = {"mat2": ["--lightweight", "--inplace"], "exiftool": ["-all=", "-overwrite_original"]}
random = np.random.default_rng(0)


def photo(width: int, height: int) -> Image.Image:
    """Smooth shapes and sensor noise, which compress about as a photo does."""
    shapes = Image.fromarray(random.integers(20, 235, (60, 80, 3), dtype=np.uint8)).resize((width, height))
    return Image.fromarray(np.asarray(shapes) + random.integers(0, 14, (height, width, 1), dtype=np.uint8))


def words(count: int) -> str:
    return " ".join(random.choice("the tide follows a moon and rises twice in each day".split(), count))  # noqa: SIM905


def report(pages: int) -> bytes:
    """Each page has 45 lines of text and a JPEG of its own."""
    pdf = pikepdf.open(io.BytesIO(planted_pdf(NAME)))
    fonts = pdf.pages[0].Resources.Font
    for _ in range(pages - 1):
        page = pdf.add_blank_page()
        figure = pdf.make_stream(planted_image(NAME, "JPEG", image=photo(800, 600)), Width=800, Height=600)
        figure.Subtype, figure.Filter = pikepdf.Name.Image, pikepdf.Name.DCTDecode
        figure.ColorSpace, figure.BitsPerComponent = pikepdf.Name.DeviceRGB, 8
        lines = " ".join(f"({words(18)})'" for _ in range(45))
        content = f"BT /AA 10 Tf 11 TL 72 760 Td {lines} ET 280 0 0 210 72 40 cm /A Do"
        page.Contents = pdf.make_stream(content.encode())
        page.Resources = pikepdf.Dictionary(Font=fonts, XObject=pikepdf.Dictionary(A=figure))
    saved = io.BytesIO()
    pdf.save(saved)
    return saved.getvalue()


def essay(paragraphs: int) -> bytes:
    run = '<w:r w:rsidR="00A1B2C3"><w:rPr><w:sz w:val="24"/></w:rPr><w:t>{}</w:t></w:r>'
    body = ("<w:p>" + "".join(run.format(words(20)) for _ in range(5)) + "</w:p>" for _ in range(paragraphs))
    return planted_docx(NAME, "".join(body))


def files() -> Iterator[tuple[str, str, bytes]]:
    yield "PDF, 20 pages", ".pdf", report(20)
    yield "PDF, 200 pages", ".pdf", report(200)
    large = photo(4032, 3024)
    yield "JPEG, 12 megapixels", ".jpg", planted_image(NAME, "JPEG", 1, large, quality=90)
    yield "JPEG, 12 megapixels, to be turned", ".jpg", planted_image(NAME, "JPEG", 6, large, quality=90)
    yield "PNG, 2 megapixels", ".png", planted_image(NAME, "PNG", 1, photo(1920, 1080))
    yield "DOCX, 5,000 words", ".docx", essay(50)
    yield "DOCX, 200,000 words", ".docx", essay(2_000)


def milliseconds(work: Callable[[], object], repeats: int = 5) -> str:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{1000 * statistics.median(times):,.0f}"


def baseline(program: str, extension: str, data: bytes) -> str:
    if not shutil.which(program):
        return "not installed"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"work{extension}")
        path.write_bytes(data)
        command = [program, *BASELINES[program], str(path)]
        try:
            return milliseconds(partial(subprocess.run, command, capture_output=True, check=True), repeats=1)
        except subprocess.CalledProcessError:
            return "refused"


def main() -> None:
    print(f"Starting a child: {milliseconds(warm_up, repeats=1)} ms")
    print("file | MB | ms |", " | ".join(BASELINES))
    for label, extension, data in files():
        ours = milliseconds(partial(anonymise, data, f"work{extension}"))
        others = (baseline(program, extension, data) for program in BASELINES)
        print(label, f"{len(data) / 1e6:.2f}", ours, *others, sep=" | ")
        if extension == ".pdf":
            print(f"  one page as a picture: {milliseconds(partial(render_page, data, 2))} ms")


if __name__ == "__main__":
    main()
