"""A run's folder: its manifest, and a file for each finished unit, from which a run resumes."""

import hashlib
import json
import platform
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mechanisms
import simulations
from gradefiles.console import notify, write_text
from mechanisms.errors import InputError
from simulations.experiment import Unit
from simulations.running.job import Job
from simulations.settings import written

MANIFEST, RESULTS = "manifest.json", "results.csv"
PACKAGES = ("secondmark", "numpy", "scipy", "pandas", "scikit-learn", "matplotlib")


def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}}


@cache
def code_digest() -> str:
    """A version number does not change when a researcher edits a checkout."""
    files = [
        file
        for package in (mechanisms, simulations)
        for file in sorted(Path(package.__path__[0]).rglob("*.py"))
    ]
    return _digest("".join(file.read_text("utf-8") for file in files))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class Folder:
    def __init__(self, path: Path, job: Job, units: Mapping[int, Unit], *, fresh: bool = False) -> None:
        """Claim the folder for this job, or refuse. `fresh` discards an earlier run's files."""
        self.path, self.units = path, path / "units"
        self.identity: dict[str, Any] = {**job.identity(), "versions": versions()}
        try:
            earlier = self._earlier()
            if earlier and fresh:
                self._discard(earlier)
            elif earlier and (changes := _changes(earlier, self.identity)):
                raise InputError(
                    f"{path} holds a different run ({'; '.join(changes)}). "
                    "Choose another --out, or add --fresh to discard that run."
                )
            self.units.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{path}: The folder cannot be written. {error.strerror}.") from None
        plan = _digest(json.dumps(list(map(dict, units.values())), sort_keys=True))
        before = earlier if earlier and not fresh else {}
        if before.get("plan", plan) != plan:
            raise InputError(
                f"{path} holds a run that other code divided into other units. Add --fresh to discard it."
            )
        self.identity |= {"plan": plan, "code": list(dict.fromkeys([*before.get("code", ()), code_digest()]))}
        if len(self.identity["code"]) > 1:
            notify(
                [
                    "Secondmark's code has changed since this run began. Its finished units are kept; --fresh redoes them."
                ]
            )
        self.record(finished=False, files=before.get("files", []))

    def record(self, **facts: Any) -> None:
        write_text(json.dumps({**self.identity, **facts}, indent=2) + "\n", self.path / MANIFEST)

    def save(self, number: int, rows: str) -> None:
        write_text(rows, self.units / f"{number}.json")

    def load(self, number: int) -> dict[str, list[Any]] | None:
        """None for a unit that is not done, or whose file a power cut left unfinished."""
        return _read(self.units / f"{number}.json")

    def _earlier(self) -> dict[str, Any] | None:
        manifest = _read(self.path / MANIFEST)
        if manifest and manifest.keys() >= self.identity.keys():
            return manifest
        for taken in (self.path / MANIFEST, self.path / RESULTS, *self.units.glob("*.json")):
            if taken.exists():
                raise InputError(f"{taken} is there already, and not from a known run. Choose another --out.")
        return None

    def _discard(self, earlier: dict[str, Any]) -> None:
        written_files = [self.path / Path(name).name for name in (RESULTS, *earlier.get("files", ()))]
        for file in (*self.units.glob("*.json"), *written_files):
            file.unlink(missing_ok=True)


def _read(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return content if isinstance(content, dict) else None


def _changes(earlier: dict[str, Any], now: dict[str, Any]) -> list[str]:
    if earlier["experiment"] != now["experiment"]:
        return [f"it is of {earlier['experiment']}"]
    before, after = ({"seed": one["seed"], **one["settings"], **one["versions"]} for one in (earlier, now))
    changes = [
        f"{name.replace('_', '-')} was {written(before.get(name))}, not {written(value)}"
        for name, value in after.items()
        if before.get(name) != value
    ]
    files = {"class": "the reviews, staff grades or scale differ", "plugins": "the plug-ins differ"}
    return changes + [change for name, change in files.items() if earlier[name] != now[name]]
