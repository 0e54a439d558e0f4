"""An experiment's settings: a frozen dataclass, from which its options and its TOML keys are drawn."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from mechanisms.errors import InputError
from mechanisms.registry import Registry

S = TypeVar("S")
Kind = Literal["simulated", "real"]
MOST_VALUES = 1000

_RANGE = re.compile(r"(\d{1,30})\.\.(\d{1,30})(?::([1-9]\d{0,30}))?")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_WANTED = {int: "a whole number", float: "a number", bool: "true or false", str: "a name"}


def setting(
    default: Any,
    help: str,
    *,
    quick: Any = None,
    low: float = -math.inf,
    high: float = math.inf,
    choices: Registry[Any] | Sequence[str] | None = None,
    only: Kind | None = None,
) -> Any:
    """A field of type int, float, bool or str, or a tuple of one of them; `| None` allows a default of None.

    `default` is the paper's value, and `quick` replaces it under --quick. The limits hold for each value.
    `only` names the kind of class that the setting is for, if it has no effect on the other.
    """
    facts = {"help": help, "quick": quick, "low": low, "high": high, "choices": choices, "only": only}
    return field(default=default, metadata=facts)


@dataclass(frozen=True)
class Setting:
    name: str
    kind: type
    is_list: bool
    default: Any
    help: str
    quick: Any
    low: float
    high: float
    choices: Registry[Any] | Sequence[str] | None
    only: Kind | None

    @property
    def key(self) -> str:
        return self.name.replace("_", "-")

    def read(self, given: Any) -> Any:
        """From an option's text, or from a value of TOML or JSON."""
        if given is None and self.default is None:
            return None
        if not self.is_list:
            return self._one(given)
        if isinstance(given, str):
            given = [value for part in given.split(",") if part.strip() for value in self._expand(part)]
        values = [self._one(value) for value in (given if isinstance(given, list | tuple) else [given])]
        if not 0 < len(values) <= MOST_VALUES:
            raise InputError(f"{self.key} takes from 1 to {MOST_VALUES:,} values.")
        return tuple(dict.fromkeys(values))

    def _expand(self, text: str) -> Sequence[Any]:
        if self.kind in (int, float) and (ends := _RANGE.fullmatch(text.strip())):
            if values := range(int(ends[1]), int(ends[2]) + 1, int(ends[3] or 1))[: MOST_VALUES + 1]:
                return values
            raise InputError(f"{self.key}: the range {text.strip()} runs backwards.")
        return [text]

    def _one(self, given: Any) -> Any:
        try:
            if isinstance(given, str):
                given = _TRUTH[given.strip().lower()] if self.kind is bool else self.kind(given.strip())
            value: Any = float(given) if self.kind is float and type(given) is int else given
            is_of_kind = type(value) is self.kind
            if not is_of_kind or (self.kind is float and not math.isfinite(value)):
                raise ValueError
        except (KeyError, ValueError, OverflowError):
            raise InputError(f"{self.key} takes {_WANTED[self.kind]}, not {given!r}.") from None
        if self.choices is not None:
            names = self.choices.names() if isinstance(self.choices, Registry) else self.choices
            if value not in names:
                raise InputError(f"{self.key} cannot be {value!r}. Choose from: {', '.join(names)}.")
        if self.kind in (int, float) and not self.low <= value <= self.high:
            side, limit = ("least", self.low) if value < self.low else ("most", self.high)
            raise InputError(f"{self.key} must be at {side} {limit:,}, not {value}.")
        return value


def described(settings: type) -> list[Setting]:
    hints = get_type_hints(settings)
    found = []
    for member in fields(settings):
        hint = hints[member.name]
        if isinstance(hint, UnionType):
            (hint,) = set(get_args(hint)) - {NoneType}
        is_list = get_origin(hint) is tuple
        kind = get_args(hint)[0] if is_list else hint
        found.append(Setting(member.name, kind, is_list, member.default, **member.metadata))
    return found


def choose(settings: type[S], given: Mapping[str, Any], *, quick: bool = False) -> S:
    """What is given, over the quick values if they are asked for, over the paper's."""
    known = {one.key: one for one in described(settings)}
    values = {one.name: one.quick for one in known.values() if quick and one.quick is not None}
    for name, value in given.items():
        key = name.replace("_", "-")
        if key not in known:
            near = get_close_matches(key, known, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"The settings are: {', '.join(known)}."
            raise InputError(f"This experiment has no setting {name!r}. {hint}")
        values[known[key].name] = known[key].read(value)
    return settings(**values)


def written(value: Any) -> str:
    """A value as an option takes it."""
    if not isinstance(value, tuple | list):
        return str(value).lower() if isinstance(value, bool) else str(value)
    if len(value) > 3 and type(value[0]) is int and (step := value[1] - value[0]) > 0:
        steps = range(value[0], value[-1] + 1, step)
        if len(steps) == len(value) and list(steps) == list(value):
            return f"{value[0]}..{value[-1]}" + (f":{step}" if step > 1 else "")
    return ",".join(map(written, value))
