"""Extra reviewers for submissions whose own reviewers are idle."""

import heapq
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from itertools import islice

from mechanisms.allocation.graph import Graph
from mechanisms.allocation.pool import Pair, Pool

VOLUNTEERS_TO_TRY = 30


def cover(
    pool: Pool,
    existing: Iterable[Pair],
    reliable: Iterable[Pair],
    volunteers: Mapping[int, int],
    least: int,
    seed: int = 0,
) -> list[Pair]:
    """New pairs that bring submissions up to `least` reliable reviews, the neediest first.

    `volunteers` says how many more each may take. They take turns, and no `existing` pair is made again.
    """
    trusted = {(reviewer, submission) for reviewer, submission in reliable}
    graph = Graph(pool, [*existing, *trusted], seed)
    room = {volunteer: volunteers[volunteer] for volunteer in sorted(volunteers) if volunteers[volunteer] > 0}
    turns = deque(graph.shuffled(room))
    counts = Counter(submission for _, submission in trusted)
    needy = [
        (counts[s], draw, s) for draw, s in enumerate(graph.shuffled(graph.submissions)) if counts[s] < least
    ]
    heapq.heapify(needy)
    while needy and turns:
        count, draw, submission = heapq.heappop(needy)
        volunteer = _take(graph, submission, turns)
        if volunteer is None:
            volunteer = _take_by_chain(graph, submission, turns, room)
        if volunteer is None:
            continue
        turns.remove(volunteer)
        room[volunteer] -= 1
        if room[volunteer]:
            turns.append(volunteer)
        if count + 1 < least:
            heapq.heappush(needy, (count + 1, draw, submission))
    return sorted(graph.pairs(room, without=graph.fixed))


def _take(graph: Graph, submission: int, turns: Iterable[int]) -> int | None:
    """Give the submission to the next volunteer who may have it, passing over mutual and repeated pairs."""
    costs = {}
    for volunteer in islice((v for v in turns if graph.permits(v, submission)), VOLUNTEERS_TO_TRY):
        costs[volunteer] = graph.cost(volunteer, submission)
        if not costs[volunteer]:
            break
    if not costs:
        return None
    chosen = min(costs, key=costs.__getitem__)
    graph.add(chosen, submission)
    return chosen


def _take_by_chain(graph: Graph, needy: int, turns: deque[int], room: Mapping[int, int]) -> int | None:
    """A volunteer who is full takes the submission and hands on another, until one reaches a free volunteer."""
    full = [volunteer for volunteer, left in room.items() if not left]
    handed_on: dict[int, Pair | None] = {needy: None}
    queue = deque([needy])
    while queue:
        submission = queue.popleft()
        if (volunteer := _take(graph, submission, turns)) is not None:
            while step := handed_on[submission]:
                graph.move(step[0], submission, step[1])
                submission = step[1]
            return volunteer
        able = [volunteer for volunteer in full if graph.permits(volunteer, submission)]
        full = [volunteer for volunteer in full if not graph.permits(volunteer, submission)]
        for volunteer, other in graph.pairs(able, without=graph.fixed):
            if other not in handed_on:
                handed_on[other] = (volunteer, submission)
                queue.append(other)
    return None
