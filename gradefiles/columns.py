"""Which of a table's columns holds what."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from mechanisms.classroom.sheet import quoted
from mechanisms.errors import InputError

ColumnChoice = Mapping[str, str]
"""From our name for a column to its header in the file. A blank header means that the file has none."""

_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|(/|out of) ?[\d.]+$")


def plain(header: str) -> str:
    """A header without its case, punctuation and remarks: `Peer_Score (0-10)` becomes `peerscore`."""
    return "".join(
        filter(str.isalnum, _REMARK.sub("", unicodedata.normalize("NFKC", header[:500]).casefold()))
    )


def listed(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(map(quoted, names[:most])) + (f" and {len(names) - most:,} more" if names[most:] else "")


class MissingColumnsError(InputError):
    """The headers do not say which column is which. A page can ask, and read again with `columns=`."""

    def __init__(
        self,
        message: str,
        headers: Sequence[str] = (),
        missing: Sequence[str] = (),
        found: ColumnChoice | None = None,
    ) -> None:
        super().__init__(message)
        self.headers = tuple(headers)
        self.missing = tuple(missing)
        self.found = dict(found or {})


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of table.

    Each of our names has its synonyms in tiers, best first. A tier is a comma-separated string. Two headers
    from the same tier are ambiguous.
    """

    synonyms: Mapping[str, Sequence[str]]
    required: Sequence[str] = ()
    chosen: ColumnChoice | None = None

    def choosing(self, columns: ColumnChoice | None) -> "Layout":
        if unknown := [name for name in columns or () if name not in self.synonyms]:
            raise InputError(
                f"{quoted(unknown[0])} is not a column to map. Choose from: {', '.join(self.synonyms)}."
            )
        return replace(self, chosen=columns)

    def recognised(self, headers: Sequence[str]) -> int:
        return len(self._known.intersection(map(plain, headers)))

    def fits(self, headers: Sequence[str]) -> bool:
        return all(self._matches(name, headers) for name in self.required)

    def find(self, headers: Sequence[str]) -> dict[str, str]:
        """The header for each of our names that the table has."""
        matches = {name: self._matches(name, headers) for name in self.synonyms}
        found = {name: match[0] for name, match in matches.items() if len(match) == 1}
        wanted = {*self.required, *(name for name, header in (self.chosen or {}).items() if header)}
        missing = [
            name for name, match in matches.items() if len(match) > 1 or (name in wanted and not match)
        ]
        if missing:
            causes = " ".join(self._fault(name, matches[name]) for name in missing)
            raise MissingColumnsError(f"{causes} The headers are {listed(headers)}.", headers, missing, found)
        for name, other in zip(self.required, self.required[1:], strict=False):
            if found[name] == found[other]:
                raise MissingColumnsError(
                    f"The column {quoted(found[name])} cannot be both the {name} and the {other}.",
                    headers,
                    [name, other],
                    found,
                )
        return found

    def _fault(self, name: str, matches: list[str]) -> str:
        if matches:
            return f"More than one column could be the {name}: {listed(matches)}."
        if header := (self.chosen or {}).get(name):
            return f"There is no column {quoted(header)} to take the {name} from."
        return f"The {name!r} column is missing."

    def _matches(self, name: str, headers: Sequence[str]) -> list[str]:
        chosen = self.chosen or {}
        if name in chosen:
            wanted = chosen[name].strip()
            exact = [header for header in headers if header == wanted]
            return exact or [header for header in headers if header.casefold() == wanted.casefold()]
        spoken_for = {header.strip().casefold() for header in chosen.values()}
        free = [(header, plain(header)) for header in headers if header.casefold() not in spoken_for]
        for tier in self._tiers[name]:
            if matches := [header for header, key in free if key in tier]:
                return matches
        return []

    @cached_property
    def _tiers(self) -> dict[str, list[set[str]]]:
        return {
            name: [set(map(plain, tier.split(","))) for tier in tiers]
            for name, tiers in self.synonyms.items()
        }

    @cached_property
    def _known(self) -> set[str]:
        known = set(map(plain, (self.chosen or {}).values()))
        return known.union(*(tier for tiers in self._tiers.values() for tier in tiers)) - {""}
