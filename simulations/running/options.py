"""The options of `simulate`, and the job that they and a TOML file describe."""

import tomllib
from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Any

from gradefiles import console
from mechanisms.classroom import Classroom
from mechanisms.errors import InputError
from simulations import plugins
from simulations.experiment import Experiment, Study
from simulations.experiments import EXPERIMENTS
from simulations.running.job import Job
from simulations.settings import Setting, choose, described, setting, written

_METAVARS = {int: "N", float: "X", bool: "BOOL", str: "NAME"}
_SEED = Setting("seed", int, False, 0, **setting(0, "", low=0).metadata)
_QUICK = Setting("quick", bool, False, False, **setting(False, "").metadata)
_CLASS_LISTS = ("scale", "column", "staff_column")
_CLASS_KEYS = ("reviews", "staff", "sheet", "staff_sheet", *_CLASS_LISTS)


def listing() -> str:
    indent = max(map(len, EXPERIMENTS.names())) + 2
    return "".join(
        fill(
            f"{one.summary} ({one.source})",
            width=100,
            initial_indent=one.name.ljust(indent),
            subsequent_indent=" " * indent,
        )
        + "\n"
        for one in EXPERIMENTS
    )


def add_options(parser: ArgumentParser, experiment: Experiment[Any]) -> None:
    add = parser.add_argument
    add("--out", metavar="DIR", required=True, help="for the results; a run that stopped here is resumed")
    add("--quick", action="store_true", default=None, help="a small form that takes seconds")
    add("--seed", metavar="N", help="(default: 0)")
    add("--config", metavar="FILE", help="a TOML file with the options' names as keys; options win over it")
    add("--plugin", metavar="FILE", action="append", help="Python that registers mechanisms or strategies")
    add("--fresh", action="store_true", help="discard the run that the folder holds")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--workers", metavar="N", type=int, help="processes on this machine (default: one for each core)")
    where(
        "--celery",
        metavar="URL",
        nargs="?",
        const="",
        help="use the workers on this Redis (default: REDIS_URL)",
    )
    settings = parser.add_argument_group("settings", "Lists are written a,b,c or FIRST..LAST[:STEP].")
    for one in described(experiment.settings):
        values = [
            (kind, value)
            for kind, value in (("default", one.default), ("quick", one.quick))
            if value is not None
        ]
        shown = "; ".join(f"{kind}: {written(value).replace(',', ', ')}" for kind, value in values)
        settings.add_argument(
            f"--{one.key}",
            dest=f"setting:{one.name}",
            metavar=_METAVARS[one.kind] + ",..." * one.is_list,
            help=(f"{one.help} ({shown})" if shown else one.help).replace("%", "%%"),
        )
    if experiment.reads_class:
        console.add_class_arguments(parser.add_argument_group("a real class"), optional=True)


def job_from(experiment: Experiment[Any], options: Mapping[str, Any]) -> Job:
    common = ("seed", "quick", "plugin", *(_CLASS_KEYS if experiment.reads_class else ()))
    given = _config(options["config"], common) if options["config"] else {}
    for name, value in options.items():
        if value is not None and (name in common or name.startswith("setting:")):
            given[name.removeprefix("setting:")] = value
    general = {name: given.pop(name, None) for name in common}
    loaded = tuple(dict.fromkeys(plugins.load(path) for path in general["plugin"] or ()))
    settings = choose(experiment.settings, given, quick=_QUICK.read(general["quick"] or False))
    for name in ("mechanisms", "strategies"):
        # A plug-in's members join the defaults, but not a list that was asked for.
        if hasattr(settings, name) and name not in given:
            added = [member for plugin in loaded for member in getattr(plugin, name)]
            settings = replace(settings, **{name: (*getattr(settings, name), *added)})
    classroom = _classroom(general) if experiment.reads_class else None
    kind = "simulated" if classroom is None else "real"
    idle = [
        one.key
        for one in described(experiment.settings)
        if one.name in given and one.only not in (None, kind)
    ]
    console.notify(f"{key} has no effect on a {kind} class." for key in idle)
    study = Study(settings, _SEED.read(0 if general["seed"] is None else general["seed"]), classroom)
    inputs = {key: general[key] for key in ("plugin", *_CLASS_KEYS) if general.get(key)}
    return Job(experiment, study, loaded, inputs)


def _config(path: str, common: tuple[str, ...]) -> dict[str, Any]:
    with console.naming(path):
        try:
            table = tomllib.loads(console.read_path(path).decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError("A TOML file must be saved as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"This is not valid TOML: {error}.") from None
        given = {key.replace("-", "_"): value for key, value in table.items()}
        if len(given) < len(table):
            raise InputError("A setting is given twice, once with hyphens and once with underscores.")
        if misplaced := given.keys() & {"out", "workers", "celery", "fresh", "config"}:
            raise InputError(
                f"{min(misplaced)} is an option of the command line only, as it does not affect results."
            )
        for key in (given.keys() & common) - {"seed", "quick"}:
            is_list = key in ("plugin", *_CLASS_LISTS)
            texts = given[key] if is_list and isinstance(given[key], list) else [given[key]]
            if not all(isinstance(text, str) for text in texts):
                raise InputError(f"{key} takes text in quotes, not {given[key]!r}.")
            if key in ("plugin", "reviews", "staff"):
                texts = [str(Path(path).parent / text) for text in texts]
            given[key] = texts if is_list else texts[0]
    return given


def _classroom(options: Mapping[str, Any]) -> Classroom | None:
    if not options["reviews"]:
        if stray := [key for key in _CLASS_KEYS if options[key]]:
            raise InputError(f"--{stray[0].replace('_', '-')} goes with --reviews.")
        return None
    if not options["scale"]:
        raise InputError("--reviews needs --scale, such as --scale 0:10.")
    reviews, staff = console.read_class(options)
    classroom = (staff or reviews).classroom
    console.notify(classroom.notices)
    return classroom
