"""Evening out the submissions' loads, exactly: they are as even as can be when no chain of moves is left.

A chain takes a review from a submission to one that has at least two fewer, perhaps through others that each
gain one and lose one. No reviewer's load changes.
"""

from collections import defaultdict, deque
from itertools import combinations

from mechanisms.allocation.graph import Graph

TAKERS_TO_TRY = 8


def level(graph: Graph) -> None:
    loads = list(map(len, graph.readers.values()))
    if max(loads, default=0) - min(loads, default=0) < 2:
        return
    unsettled = graph.shuffled(graph.submissions)
    _move_directly(graph, unsettled)
    while unsettled:
        loads = [len(graph.readers[submission]) for submission in unsettled]
        lowest = min(loads)
        if max(loads) - lowest < 2:
            return
        neediest = [submission for submission, load in zip(unsettled, loads, strict=True) if load == lowest]
        settled = _move_by_chain(graph, neediest, lowest + 2)
        unsettled = [submission for submission in unsettled if submission not in settled]


def _move_directly(graph: Graph, submissions: list[int]) -> None:
    """Chains of one move, which are nearly all of them, always across the widest gap that has any."""
    by_load = defaultdict(list)
    for submission in submissions:
        by_load[len(graph.readers[submission])].append(submission)

    def bridge(low: int, high: int) -> bool:
        givers, takers = by_load[high], by_load[low]
        kept: list[int] = []
        before = len(givers)
        while givers and takers:
            giver = givers.pop()
            if (index := _give(graph, giver, takers)) is None:
                kept.append(giver)
                continue
            takers[index], takers[-1] = takers[-1], takers[index]
            by_load[low + 1].append(takers.pop())
            by_load[high - 1].append(giver)
        givers[:0] = kept
        return len(givers) < before

    while True:
        spans = combinations(sorted(load for load, held in by_load.items() if held), 2)
        gaps = sorted((span for span in spans if span[1] - span[0] > 1), key=lambda span: span[0] - span[1])
        if not any(bridge(low, high) for low, high in gaps):
            return


def _give(graph: Graph, giver: int, takers: list[int]) -> int | None:
    """Move one of a submission's reviews to one of the takers, and say to which."""
    movable = [reviewer for reviewer in graph.readers[giver] if (reviewer, giver) not in graph.fixed]
    if not movable:
        return None
    movable.sort(key=lambda reviewer: (reviewer, giver) in graph.given)
    start = graph.pick(len(takers))
    options = []
    for reviewer in movable:
        for index in range(start, start - min(TAKERS_TO_TRY, len(takers)), -1):
            if graph.permits(reviewer, takers[index]):
                options.append((graph.cost(reviewer, takers[index]), reviewer, index))
                if not options[-1][0]:
                    break
        if options and not options[-1][0]:
            break
    if not options:
        return None
    _, reviewer, index = min(options, key=lambda option: option[0])
    graph.move(reviewer, giver, takers[index])
    return index


def _move_by_chain(graph: Graph, neediest: list[int], enough: int) -> set[int]:
    """Make the chain that moves the fewest given pairs. If there is none, return all that were reached."""
    unreached: dict[object, list[int]] = defaultdict(list)
    for reviewer in graph.reviewers:
        unreached[graph.pool.teams.get(reviewer) or reviewer].append(reviewer)
    teams = list(unreached.values())

    gives: dict[int, tuple[int, int] | None] = {}
    queue: deque[tuple[int, tuple[int, int] | None]] = deque((taker, None) for taker in neediest)
    while queue:
        submission, step = queue.popleft()
        if submission in gives:
            continue
        gives[submission] = step
        if len(graph.readers[submission]) >= enough:
            while step := gives[submission]:
                graph.move(step[0], submission, step[1])
                submission = step[1]
            return set()
        # Each reviewer is reached once, and a whole team is ruled out at once, so the search is linear.
        for team in teams:
            if submission in graph.teamwork.get(team[0], ()):
                continue
            members, team[:] = list(team), []
            for reviewer in members:
                if not graph.permits(reviewer, submission):
                    team.append(reviewer)
                    continue
                for giver in graph.work[reviewer]:
                    if (reviewer, giver) not in graph.given:
                        queue.appendleft((giver, (reviewer, submission)))
                    elif (reviewer, giver) not in graph.fixed:
                        queue.append((giver, (reviewer, submission)))
        teams = [team for team in teams if team]
    return set(gives)
