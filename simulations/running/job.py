"""A study of one experiment, and the doing of one of its units."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from mechanisms.classroom import Classroom
from simulations.experiment import Experiment, Study, Unit
from simulations.plugins import Plugin


@dataclass(frozen=True)
class Job:
    experiment: Experiment[Any]
    study: Study[Any]
    plugins: tuple[Plugin, ...] = ()
    inputs: Mapping[str, Any] = field(default_factory=dict)  # the options that named files, for the record

    def perform(self, unit: Unit) -> str:
        """The unit's rows as JSON, which keeps every digit of a float."""
        # Sums split over threads round differently, and the workers fill the cores already.
        with threadpool_limits(1):
            rows = self.experiment.work(self.study, unit, self.study.rng(dict(unit)))
        return json.dumps(rows.to_dict("list"), default=_plain)

    @cached_property
    def packed_class(self) -> str | None:
        classroom = self.study.classroom
        return (
            None
            if classroom is None
            else json.dumps({name: _packed(value) for name, value in _data(classroom)})
        )

    def identity(self) -> dict[str, Any]:
        """What the results depend on, as JSON has it."""
        facts = {
            "experiment": self.experiment.name,
            "seed": self.study.seed,
            "settings": asdict(self.study.settings),
            "class": self.packed_class and hashlib.sha256(self.packed_class.encode()).hexdigest(),
            "plugins": [plugin.digest for plugin in self.plugins],
        }
        return json.loads(json.dumps(facts))


def unpack_class(packed: str) -> Classroom:
    values: dict[str, Any] = {name: _unpacked(value) for name, value in json.loads(packed).items()}
    return Classroom(**values)


def _data(classroom: Classroom) -> list[tuple[str, Any]]:
    return [(one.name, getattr(classroom, one.name)) for one in fields(classroom) if one.name != "notices"]


def _packed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"type": value.dtype.str, "shape": value.shape, "values": value.ravel().tolist()}
    return value


def _unpacked(value: Any) -> Any:
    if isinstance(value, dict):
        return np.array(value["values"], value["type"]).reshape(value["shape"])
    return tuple(map(_unpacked, value)) if isinstance(value, list) else value


def _plain(value: np.generic) -> Any:
    return value.item()
