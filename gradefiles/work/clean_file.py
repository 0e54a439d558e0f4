from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class CleanFile:
    data: bytes = field(repr=False)
    extension: str
    """Chosen from the content, with its dot."""
    content_type: str
    kind: Literal["pdf", "image", "document", "text"]
    pages: int = 0
    """Of a PDF."""
    text: str = field(default="", repr=False)
    """Plain text to show beside the rubric. It still needs escaping."""
