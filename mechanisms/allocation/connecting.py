"""Joining the islands of an allocation, since a model can compare only submissions that reviewers link."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import chain, product

from mechanisms.allocation.graph import Graph
from mechanisms.allocation.pool import Pair

PAIRS_TO_TRY = 40


@dataclass
class _Island:
    """Its movable pairs. Any that are `spare` close a cycle, so the island holds together without them."""

    spare: list[Pair] = field(default_factory=list)
    needed: list[Pair] = field(default_factory=list)


def count_islands(graph: Graph, through_authors: bool) -> int:
    """Sets of reviewed submissions that no reviewer links, by reviewing or, optionally, by writing them."""
    unseen = {submission for submission, readers in graph.readers.items() if readers}
    met: set[int] = set()
    islands = 0
    while unseen:
        islands += 1
        reached = {unseen.pop()}
        while reached and unseen:
            students = set(chain.from_iterable(map(graph.readers.__getitem__, reached)))
            if through_authors:
                students.update(chain.from_iterable(map(graph.pool.authors.__getitem__, reached)))
            students -= met
            met |= students
            reached = set(chain.from_iterable(map(graph.work.__getitem__, students)))
            if through_authors:
                reached.update(chain.from_iterable(graph.own.get(student, ()) for student in students))
            reached &= unseen
            unseen -= reached
    return islands


def connect(graph: Graph, through_authors: bool) -> int:
    """Trade pairs between islands until no trade joins two, and return how many are left."""
    while (islands := count_islands(graph, through_authors)) > 1:
        joined: list[_Island] = []
        found = _islands(graph, through_authors)
        for island in found:
            if not any(_join(graph, other, island) for other in joined[:PAIRS_TO_TRY]):
                joined.append(island)
        if len(joined) == len(found):
            break
    return islands


def _islands(graph: Graph, through_authors: bool) -> list[_Island]:
    """The islands that have movable pairs. No chance enters, so a search that failed once fails again."""
    leader = {submission: submission for submission in graph.submissions}
    anchor: dict[int, int] = {}

    def find(submission: int) -> int:
        while (above := leader[submission]) != submission:
            leader[submission] = submission = leader[above]
        return submission

    def link(student: int, submission: int) -> bool:
        if student not in anchor:
            anchor[student] = submission
            return True
        one, other = find(anchor[student]), find(submission)
        leader[other] = one
        return one != other

    for student, submission in graph.fixed:
        if submission in leader:
            link(student, submission)
    if through_authors:
        for submission in graph.submissions:
            for author in graph.pool.authors[submission]:
                link(author, submission)
    pairs = sorted(graph.pairs(graph.reviewers, without=graph.fixed))
    if graph.quality:
        pairs.sort(key=lambda pair: graph.quality.get(pair[0], 0.0))
    needed = [link(*pair) for pair in pairs]
    islands: dict[int, _Island] = defaultdict(_Island)
    for pair, is_needed in zip(pairs, needed, strict=True):
        island = islands[find(pair[1])]
        (island.needed if is_needed else island.spare).append(pair)
    return list(islands.values())


def _join(graph: Graph, main: _Island, island: _Island) -> bool:
    """A trade joins two islands if at least one of its pairs is spare. `main` then stands for both."""
    best = None
    for reach in (2, PAIRS_TO_TRY):
        for ours, theirs in (
            (main.spare, island.spare),
            (main.needed, island.spare),
            (main.spare, island.needed),
        ):
            for one, other in product(ours[: -reach - 1 : -1], theirs[: -reach - 1 : -1]):
                if (cost := graph.swap_cost(one, other)) is None:
                    continue
                harm = (max(cost, 0), (one in graph.given) + (other in graph.given))
                if best is None or harm < best[0]:
                    best = harm, one, other, ours, theirs
                if harm == (0, 0):
                    break
            if best and best[0] == (0, 0):
                break
        if best and best[0] == (0, 0):
            break
    if best is None:
        return False
    _, one, other, ours, theirs = best
    del ours[ours.index(one, max(len(ours) - PAIRS_TO_TRY, 0))]
    theirs.remove(other)
    first, second = graph.swap(one, other)
    both_spare = ours is main.spare and theirs is island.spare
    main.spare += island.spare
    main.needed += [*island.needed, first]
    (main.spare if both_spare else main.needed).append(second)
    return True
