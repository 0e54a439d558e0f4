import json
from argparse import ArgumentParser
from typing import Any

import pandas as pd

from gradefiles import console
from grading.offline.base import OfflineCommand
from mechanisms.errors import InputError
from mechanisms.estimate import fit_classroom
from mechanisms.planning import budget_allocations
from mechanisms.planning.answer import Answer
from mechanisms.planning.assumptions import ENOUGH_REVIEWS, CourseParameters
from mechanisms.planning.goals import DEFAULT_GOAL, GOALS
from mechanisms.planning.planner import make_plan
from mechanisms.planning.question import APPEALS_PERCENT, DEFAULT_MINUTES, UNREVIEWED_PERCENT, Question

AS_GIVEN = (
    *("students", "staff_grades", "hours", "money", "hourly_rate", "minutes"),
    *("goal", "target_error", "appeals_percent", "unreviewed_percent"),
)


class Command(OfflineCommand):
    help = (
        "Find the best way to spend a budget of peer reviews and staff time, or the time that an error takes."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--students", metavar="N", type=int, required=True)
        add("--submissions", metavar="N", type=int, help="for group work (default: one for each student)")
        peers = parser.add_mutually_exclusive_group().add_argument
        peers("--peer-reviews", metavar="N", type=int, help="in all")
        peers("--reviews-per-student", metavar="N", type=int, default=4, help="(default: 4)")
        budget = parser.add_mutually_exclusive_group().add_argument
        budget("--staff-grades", metavar="N", type=int, help="the budget, with no reserve taken from it")
        budget("--hours", type=float, help="the budget in staff hours")
        budget("--money", type=float, help="the budget in money; needs --hourly-rate")
        add("--hourly-rate", metavar="RATE", type=float)
        add(
            "--target-error", metavar="POINTS", type=float, help="find the fewest hours that reach this error"
        )
        for flag, default, meaning in (
            ("--minutes", DEFAULT_MINUTES, "for staff to grade one submission"),
            ("--appeals-percent", APPEALS_PERCENT, "of submissions, reserved for appeals"),
            ("--unreviewed-percent", UNREVIEWED_PERCENT, "of submissions, reserved for unreviewed work"),
        ):
            add(flag, metavar="N", type=float, default=default, help=f"{meaning} (default: {default:g})")
        console.add_choice(parser, "--goal", GOALS, DEFAULT_GOAL)
        add("--scale", metavar="LOW:HIGH", default="0:10", help="errors are in its points (default: 0:10)")
        add(
            "--earlier-reviews",
            dest="reviews",
            metavar="FILE",
            help="on this scale, to plan with the course's own parameters",
        )
        add("--earlier-staff", dest="staff", metavar="FILE", help="the staff grades that go with those")
        add("--simulations", metavar="N", type=int, help="classes to simulate (default: by the class's size)")
        add("--seed", metavar="N", type=int, default=0)
        add("--json", action="store_true", help="give the whole answer as JSON, not the plans as CSV")
        add("--out", metavar="FILE", help="write here, not to standard output")

    def handle(self, *args: Any, **options: Any) -> None:
        console.check_outputs([options["out"]], [options["reviews"], options["staff"]])
        students, submissions, reviews = (
            options[name] for name in ("students", "submissions", "peer_reviews")
        )
        question = Question(
            **{name: options[name] for name in AS_GIVEN},
            submissions=students if submissions is None else submissions,
            peer_reviews=students * options["reviews_per_student"] if reviews is None else reviews,
            scale=console.parse_scale(options["scale"]),
            course=_course(options),
        )
        answer = _simulate(question, options["simulations"], options["seed"])
        if options["json"]:
            whole = {"allocations": _allocations(question, answer), **answer.as_dict()}
            console.write_text(json.dumps(whole, indent=2) + "\n", options["out"])
        else:
            table = pd.DataFrame(answer.as_dict()["plans"]).dropna(axis=1, how="all")
            table.insert(1, "recommended", table.index == answer.recommended)
            console.write_table(table, options["out"])
            console.notify(
                [f"Recommended: {table['name'][answer.recommended].lower()}.", *answer.summary, *answer.notes]
            )


def _simulate(question: Question, simulations: int | None, seed: int) -> Answer:
    """Shows a first, rough answer as soon as there is one."""
    is_first = True

    def report(share_done: float, answer: Answer) -> None:
        nonlocal is_first
        if is_first and not answer.is_final:
            plan = answer.plans[answer.recommended]
            error = f"{plan.average:.2f} ± {plan.average_margin:.2f} points"
            console.notify([f"A first answer: {plan.name.lower()}, with a typical error of {error}."])
        is_first = False
        progress(share_done)

    with console.progress_bar("Simulating") as progress:
        return make_plan(question, simulations, seed, report)


def _course(options: dict[str, Any]) -> CourseParameters | None:
    if not options["reviews"]:
        if options["staff"]:
            raise InputError("--earlier-staff goes with --earlier-reviews.")
        return None
    reviews, staff = console.read_class(
        options | dict.fromkeys(["column", "staff_column", "sheet", "staff_sheet"])
    )
    classroom = (staff or reviews).classroom
    if course := CourseParameters.of(classroom, fit_classroom(classroom)):
        return course
    raise InputError(
        f"{options['reviews']}: A course's own parameters take at least {ENOUGH_REVIEWS} reviews."
    )


def _allocations(question: Question, answer: Answer) -> list[dict[str, Any]]:
    """Every allocation by the dissertation's rule, which rounds and keeps no overlap. `plans` are for use."""
    staff_grades = answer.plans[0].staff_grades
    return [
        vars(allocation)
        | {
            "peers_per_submission": allocation.peers_per_submission,
            "within_budget": allocation.peer_reviews <= question.peer_reviews,
        }
        for allocation in budget_allocations(question.submissions, question.peer_reviews, staff_grades)
    ]
