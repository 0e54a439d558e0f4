"""What can go wrong with a platform. No message holds a key, a token or an address's query."""

from enum import Enum, auto

from mechanisms.errors import InputError


class Refusal(InputError):
    """A launch that goes no further. The message says what to do next."""

    def __init__(self, message: str, title: str = "Secondmark could not open", status: int = 400) -> None:
        super().__init__(message)
        self.title, self.status = title, status


class Remedy(Enum):
    WAIT = auto()
    """It passes by itself, however long that takes."""
    TRY_A_FEW_TIMES = auto()
    """It may pass, but if it lasts it needs a person."""
    STAFF = auto()
    NONE = auto()


class PlatformError(InputError):
    def __init__(self, message: str, remedy: Remedy, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(message)
        self.remedy, self.status, self.retry_after = remedy, status, retry_after
        self.was_retried = False

    @property
    def may_pass(self) -> bool:
        return self.remedy in (Remedy.WAIT, Remedy.TRY_A_FEW_TIMES)
