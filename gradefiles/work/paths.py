"""Tells links that belong to the work from traces of the author's computer."""

import re

_WEB = re.compile(r"\s*(https?://|mailto:|www\.|#)", re.IGNORECASE)
_FILE = re.compile(
    r"\b[a-z]:[\\/]|\\\\\w|file:|/(users|home|volumes)/|macintosh hd:"
    r"|\.(jpe?g|png|gif|webp|heic|tiff?|bmp|svg|emf|wmf|eps|pdf|docx?|xlsx?|pptx?)\b",
    re.IGNORECASE,
)


def is_web_link(target: str) -> bool:
    return bool(_WEB.match(target))


def names_a_file(label: str) -> bool:
    """Office fills a picture's name and alt text with the file that it came from."""
    return bool(_FILE.search(label))
