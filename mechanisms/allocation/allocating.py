"""One procedure for the first allocation and for every repair."""

from collections.abc import Iterable

from mechanisms.allocation.connecting import connect
from mechanisms.allocation.graph import MUTUAL_COST, Graph
from mechanisms.allocation.levelling import level
from mechanisms.allocation.methods import ALLOCATORS, DEFAULT_ALLOCATOR
from mechanisms.allocation.pool import Allocation, Pair, Pool
from mechanisms.allocation.trading import avoid_mutual_and_repeated, seat
from mechanisms.classroom.sheet import counted


def allocate(
    pool: Pool,
    method: str = DEFAULT_ALLOCATOR,
    fixed: Iterable[Pair] = (),
    movable: Iterable[Pair] = (),
    seed: int = 0,
) -> Allocation:
    """The changes that give every reviewer their reviews, or as many as the hard rules permit.

    `fixed` pairs stay, and count toward loads even if their reviewer or submission has left. `movable` pairs
    go if either has left or they break a hard rule, and otherwise move only to make room for something new.
    Run on its own result, it changes nothing.
    """
    graph = Graph(pool, fixed, seed)
    unopened = {(reviewer, submission) for reviewer, submission in movable} - graph.fixed
    _keep(graph, unopened)
    notices = complete(graph, method)
    held = graph.pairs(graph.reviewers, without=graph.fixed)
    return Allocation(
        add=sorted([pair for pair in held if pair not in unopened] if unopened else held),
        remove=sorted(unopened.difference(held)) if unopened else [],
        notices=notices,
    )


def complete(graph: Graph, method: str) -> tuple[str, ...]:
    """Fill the graph, and return the notices. Each step keeps what the steps before it achieved."""
    allocator = ALLOCATORS[method]
    seat(graph, allocator.deal(graph))
    level(graph)
    if graph.given or not allocator.clustered:
        avoid_mutual_and_repeated(graph)
    # Clusters share no reviewers by design, and nor can submissions when each reviewer has just one.
    islands = connect(graph, through_authors=allocator.clustered or graph.pool.reviews < 2)
    if not graph.submissions:
        return ("There are no submissions to review yet.",)
    return (*_load_notices(graph), *_pair_notices(graph, islands), *allocator.notices(graph))


def _keep(graph: Graph, unopened: set[Pair]) -> None:
    present = set(graph.reviewers)
    kept = sorted(pair for pair in unopened if pair[0] in present and pair[1] in graph.readers)
    graph.offer(kept)
    for reviewer in dict(kept):
        if (excess := len(graph.work[reviewer]) - graph.pool.reviews) > 0:
            spare = graph.pairs([reviewer], without=graph.fixed)
            for pair in sorted(spare, key=lambda pair: -len(graph.readers[pair[1]]))[:excess]:
                graph.remove(*pair)
    graph.given.update(pair for pair in kept if pair[1] in graph.work[pair[0]])


def _load_notices(graph: Graph) -> Iterable[str]:
    wanted = graph.pool.reviews
    if short := [load for reviewer in graph.reviewers if (load := len(graph.work[reviewer])) < wanted]:
        yield (
            f"There are too few submissions that they may review to give everyone {wanted:,}. "
            f"Reviewers with fewer: {len(short):,} of {len(graph.reviewers):,}. The fewest is {min(short):,}."
        )
    loads = list(map(len, graph.readers.values()))
    if max(loads) - min(loads) > 1:
        cause = "Started reviews and the rules" if graph.fixed else "Groups and conflicts"
        yield f"{cause} leave the submissions with between {min(loads):,} and {max(loads):,} reviewers each."
    if unread := loads.count(0):
        yield f"No reviewer is free for {counted(unread, 'submission')}."


def _pair_notices(graph: Graph, islands: int) -> Iterable[str]:
    costs = graph.faults().values()
    if mutual := sum(cost >= MUTUAL_COST for cost in costs):
        yield f"The class is too small to keep two students from reviewing each other, in {counted(mutual, 'review')}."
    if repeated := sum(cost % MUTUAL_COST for cost in costs):
        yield f"The class is too small to avoid pairs from earlier assignments, in {counted(repeated, 'review')}."
    if islands > 1:
        yield (
            f"The submissions fall into {islands:,} sets that share no reviewer. "
            "Staff grades in each set make their grades comparable."
        )
