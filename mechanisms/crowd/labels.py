"""Workers' labels and any known truths, checked and coded as integers."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from mechanisms.classroom.sheet import Names, counted, quoted
from mechanisms.crowd.responses import Responses
from mechanisms.errors import InputError

MAX_LABELS = 500_000
UNKNOWN = -1
NEEDED = ("worker", "task", "label")


@dataclass(frozen=True, eq=False)
class Labels:
    workers: np.ndarray
    tasks: np.ndarray
    categories: tuple[str, str]
    """The names behind the codes below, each in sorted order."""
    worker: np.ndarray
    task: np.ndarray
    label: np.ndarray
    """One entry for each label, by task and then worker. Repeats keep the order in which they came."""
    truth: np.ndarray
    """One entry for each task: its category, or UNKNOWN."""
    notices: tuple[str, ...]

    def responses(self) -> Responses:
        """The labels that can be marked right or wrong."""
        truth = self.truth[self.task]
        every = Responses(
            self.worker, self.task, truth, self.label == truth, len(self.workers), len(self.tasks)
        )
        return every.take(truth != UNKNOWN)


def prepare_labels(frame: pd.DataFrame, drop_repeats: bool = False) -> Labels:
    """From the columns worker, task, label and perhaps truth. A task's truth may stand on any of its rows.

    With `drop_repeats`, only a worker's last label for a task is kept.
    """
    if missing := [column for column in NEEDED if column not in frame.columns]:
        raise InputError(f"The labels have no {missing[0]!r} column. They need: {', '.join(NEEDED)}.")
    if len(frame) > MAX_LABELS:
        raise InputError(f"There are {len(frame):,} labels, and the limit is {MAX_LABELS:,}.")
    worker, task, label, truth = (Names.of(frame, column) for column in (*NEEDED, "truth"))
    given = ~label.blank
    if not given.any():
        raise InputError("There are no labels.")
    for wrong, cause in (
        (given & worker.blank, "there is a label but no worker"),
        ((given | ~truth.blank) & task.blank, "the task is blank"),
    ):
        if wrong.any():
            _refuse(frame, int(wrong.argmax()), cause)
    categories = _categories(frame, label, truth)
    truth_of = _truths(frame, task, truth, categories)

    worker_codes, workers = pd.factorize(worker.codes[given], sort=True)
    task_codes, tasks = pd.factorize(task.codes[given], sort=True)
    order = np.lexsort((worker_codes, task_codes))
    notices = []
    if blanks := int((~given & ~worker.blank).sum()):
        notices.append(f"Left out, because the label is blank: {counted(blanks, 'row')}.")
    repeated = np.append(np.diff((task_codes * len(workers) + worker_codes)[order]) == 0, False)
    if repeats := int(repeated.sum()):
        fate = (
            "Only the last of each was kept."
            if drop_repeats
            else "All count, which flatters the tests and the models of tasks if workers merely repeat themselves."
        )
        notices.append(f"Repeated by the same worker for the same task: {counted(repeats, 'label')}. {fate}")
    if drop_repeats:
        order = order[~repeated]
    return Labels(
        workers=worker.texts[workers],
        tasks=task.texts[tasks],
        categories=(categories[0], categories[1]),
        worker=worker_codes[order],
        task=task_codes[order],
        label=label.codes_in(categories)[given][order],
        truth=truth_of[tasks],
        notices=tuple(notices),
    )


def _categories(frame: pd.DataFrame, label: Names, truth: Names) -> np.ndarray:
    both = pd.Series(np.concatenate([label.texts[label.codes], truth.texts[truth.codes]]))
    names = both[both != ""].value_counts().index.tolist()
    if len(names) == 1:
        raise InputError(f"There must be two categories, but the only value is {quoted(names[0])}.")
    if len(names) == 2:
        return np.array(sorted(names), object)
    labelled, true = ([name for name in column.used() if name] for column in (label, truth))
    if len(labelled) == len(true) == 2:
        raise InputError(
            f"The labels are {' and '.join(map(quoted, labelled))}, but the truths are "
            f"{' and '.join(map(quoted, true))}. Use the same two values in both columns."
        )
    _refuse(
        frame,
        int((both == names[2]).argmax()) % len(frame),
        f"{quoted(names[2])} is a third category, beside {quoted(names[0])} and {quoted(names[1])}. "
        f"There are {len(names):,} in all, and only two can be handled",
    )


def _truths(frame: pd.DataFrame, task: Names, truth: Names, categories: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(~truth.blank)
    stated, tasks = truth.codes_in(categories)[rows], task.codes[rows]
    known, first = np.unique(tasks, return_index=True)
    truth_of = np.full(len(task.texts), UNKNOWN)
    truth_of[known] = stated[first]
    if (conflicts := rows[stated != truth_of[tasks]]).size:
        row = int(conflicts[0])
        earlier = int(rows[(tasks == task.codes[row]).argmax()])
        among = len(np.unique(task.codes[conflicts]))
        _refuse(
            frame,
            row,
            f"the task {quoted(task[row])} has the truth {quoted(truth[row])}, but on {_place(frame, earlier)} "
            f"it has {quoted(truth[earlier])}. Truths conflict for {counted(among, 'task')}",
        )
    return truth_of


def _place(frame: pd.DataFrame, row: int) -> str:
    return f"{'line' if frame.index.name == 'line' else 'row'} {frame.index[row]}"


def _refuse(frame: pd.DataFrame, row: int, cause: str) -> NoReturn:
    raise InputError(f"On {_place(frame, row)}, {cause}.")
