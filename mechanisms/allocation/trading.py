"""Mending a deal by trades between two pairs, which leave every load as it was."""

from collections.abc import Iterable
from itertools import cycle, islice

from mechanisms.allocation.graph import Graph
from mechanisms.allocation.pool import Pair

NEARBY_TRIES = 12
PATIENCE = 2_000


def seat(graph: Graph, dealt: list[Pair]) -> None:
    """Add the dealt pairs. A reviewer who may not have theirs gets another submission, if any is permitted."""
    refused = graph.offer(dealt)
    # With a few large teams, most of the refused can simply take each other's places.
    while len(refused) > len(dealt) // 8:
        reviewers, places = zip(*refused, strict=True)
        refused = graph.offer(zip(reviewers, graph.shuffled(places), strict=True))
        if len(refused) == len(reviewers):
            break
    if refused:
        _seat_anywhere(graph, _seat_by_trade(graph, refused, _lineup(graph, dict(dealt))))


def _lineup(graph: Graph, traders: Iterable[int]) -> dict[int, int]:
    """Each trader's place in a line, where neighbours are alike in any quality that counts."""
    reviewers = graph.shuffled(traders)
    if graph.quality:
        reviewers.sort(key=lambda reviewer: graph.quality.get(reviewer, 0.0))
    return {reviewer: place for place, reviewer in enumerate(reviewers)}


def _neighbour(graph: Graph, line: list[int], place: int, tries: int) -> int:
    """Someone near a place in the line, and further off the more tries have failed."""
    reach = 2 + tries * tries // 4
    low, high = max(place - reach, 0), min(place + reach + 1, len(line))
    return line[low + graph.pick(high - low)]


def _seat_by_trade(graph: Graph, refused: list[Pair], places: dict[int, int]) -> list[int]:
    """Give each refused submission to a partner, in return for one of theirs. Returns who is still short."""
    line = list(places)
    # The sweep resumes where it stopped, so it passes the few useful partners of a very large team just once.
    sweep, steps = cycle(line), PATIENCE + 4 * len(line)

    def trade(reviewer: int, submission: int, partner: int) -> bool:
        if graph.permits(partner, submission):
            for theirs in graph.work[partner]:
                if graph.permits(reviewer, theirs) and (partner, theirs) not in graph.given:
                    graph.move(partner, theirs, submission)
                    graph.add(reviewer, theirs)
                    return True
        return False

    short = []
    for reviewer, submission in refused:
        nearby = (_neighbour(graph, line, places[reviewer], tries) for tries in range(NEARBY_TRIES))
        if any(trade(reviewer, submission, partner) for partner in nearby):
            continue
        for partner in islice(sweep, min(max(steps, 0), len(line))):
            steps -= 1
            if trade(reviewer, submission, partner):
                break
        else:
            short.append(reviewer)
    return short


def _seat_anywhere(graph: Graph, short: list[int]) -> None:
    """Any permitted submission will do, since the loads are levelled next."""
    if not short:
        return
    submissions = graph.shuffled(graph.submissions)
    outside_team: dict[str, list[int]] = {}
    for reviewer in short:
        choices = submissions
        if team := graph.pool.teams.get(reviewer):
            if team not in outside_team:
                outside_team[team] = [s for s in submissions if s not in graph.teamwork[reviewer]]
            choices = outside_team[team]
        start = graph.pick(len(choices))
        around = (choices[index] for index in range(start - len(choices), start))
        if permitted := list(islice((s for s in around if graph.permits(reviewer, s)), NEARBY_TRIES)):
            graph.add(
                reviewer, min(permitted, key=lambda s: (len(graph.readers[s]), graph.cost(reviewer, s)))
            )


def avoid_mutual_and_repeated(graph: Graph) -> None:
    """Trade away new pairs that break a soft rule: with other new pairs if possible, else with unopened ones."""
    if not (faulty := [pair for pair in graph.faults() if pair not in graph.given]):
        return
    faulty = _trade_away(graph, faulty, graph.given)
    if faulty and len(graph.given) > len(graph.fixed):
        _trade_away(graph, faulty, graph.fixed)


def _trade_away(graph: Graph, faulty: list[Pair], locked: set[Pair]) -> list[Pair]:
    """A random search that also takes trades which only pass a fault on, since a tight class needs them."""
    places = _lineup(
        graph,
        dict(graph.pairs(graph.reviewers, without=locked))
        if locked
        else filter(graph.work.get, graph.reviewers),
    )
    line = list(places)
    stalled = 0
    patience = min(PATIENCE, 50 * len(line)) * (1 + min(graph.pool.reviews, 20) // 3)
    while faulty and stalled < patience:
        index = graph.pick(len(faulty))
        reviewer, submission = pair = faulty[index]
        if submission not in graph.work[reviewer] or not graph.cost(*pair):
            faulty[index] = faulty[-1]
            faulty.pop()
            continue
        partner = _neighbour(graph, line, places[reviewer], stalled)
        stalled += 1
        work = list(graph.work[partner])
        other = (partner, work[graph.pick(len(work))])
        if other in locked or (change := graph.swap_cost(pair, other)) is None:
            continue
        if change < 0 or (change == 0 and stalled > NEARBY_TRIES and other not in graph.given):
            faulty += [
                made for made in graph.swap(pair, other) if made not in graph.given and graph.cost(*made)
            ]
            stalled *= change == 0
    return [pair for pair in faulty if pair[1] in graph.work[pair[0]] and graph.cost(*pair)]
