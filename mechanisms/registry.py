"""A family of interchangeable members, from which forms, API choices and help texts are drawn."""

from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar

from mechanisms.errors import InputError


class Member(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def label(self) -> str: ...

    @property
    def summary(self) -> str:
        """One plain line for the person who is choosing."""


M = TypeVar("M", bound=Member)


class Registry(Generic[M]):
    def __init__(self, kind: str, *members: M) -> None:
        self.kind = kind
        self._members: dict[str, M] = {}
        for member in members:
            self.register(member)

    def register(self, member: M) -> M:
        if member.name in self._members:
            raise InputError(f"There is already a {self.kind} named {member.name!r}.")
        self._members[member.name] = member
        return member

    def __getitem__(self, name: str) -> M:
        if name not in self._members:
            raise InputError(
                f"There is no {self.kind} named {name!r}. Choose from: {', '.join(self.names())}."
            )
        return self._members[name]

    def __iter__(self) -> Iterator[M]:
        return iter(self._members.values())

    def names(self) -> list[str]:
        return list(self._members)

    def choices(self) -> list[tuple[str, str]]:
        return [(member.name, member.label) for member in self]
