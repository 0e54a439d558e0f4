"""Local file storage."""

import os
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    """A receipt is given only for files that a power cut would not lose."""

    def _save(self, name: str, content: Any) -> str:
        saved: str = super()._save(name, content)  # type: ignore[misc]
        with Path(self.path(saved)).open("rb") as file:
            os.fsync(file.fileno())
        return saved
