from collections import Counter
from math import gcd

from mechanisms.allocation.graph import Graph
from mechanisms.allocation.methods.uniform import Uniform
from mechanisms.allocation.pool import Pair

DMI_LEAST_REVIEWS = 4
FORBIDDEN_COST = 1_000
PATIENCE = 1_500


class Clusters(Uniform):
    """Each cluster reviews the next cluster's submissions, around a ring (Burrell 2023, C.2.1.1).

    A student who may not review their cluster's submissions changes seats with another, so clusters stay
    whole. Repairs are dealt at random, because a latecomer cannot join a cluster without unevening the loads.
    """

    name = "clusters"
    label = "Clusters"
    summary = "Small groups all review the same submissions, as the DMI mechanism needs."
    clustered = True

    def deal(self, graph: Graph) -> list[Pair]:
        size = min(graph.pool.reviews, len(graph.submissions))
        if graph.given or not size:
            return super().deal(graph)
        ring = _ring(graph, size)
        place = {submission: index for index, submission in enumerate(ring)}
        reviewers = sorted(
            graph.shuffled(graph.reviewers),
            key=lambda reviewer: min((place[own] for own in graph.own.get(reviewer, ())), default=len(ring)),
        )
        seats = _seats(ring, len(reviewers), size)
        turn = len(reviewers) * (size + len(ring) % size) // len(ring)
        seat_of = dict(zip(reviewers, seats[turn:] + seats[:turn], strict=True))
        _change_seats(graph, seat_of)
        return [(reviewer, submission) for reviewer, seat in seat_of.items() for submission in seat]

    def notices(self, graph: Graph) -> list[str]:
        sharing = Counter(frozenset(graph.work[reviewer]) for reviewer in graph.reviewers)
        notices = []
        if alone := sum(count == 1 for work, count in sharing.items() if work):
            notices.append(
                "Reviewers outside a whole cluster, who share only some of their submissions with any other: "
                f"{alone:,} of {len(graph.reviewers):,}. DMI may be unable to score them."
            )
        if graph.pool.reviews < DMI_LEAST_REVIEWS:
            notices.append(f"DMI needs at least {DMI_LEAST_REVIEWS} reviews from each reviewer.")
        return notices


def _ring(graph: Graph, size: int) -> list[int]:
    """Shuffled, except that a team so large as to have work in most clusters has its work side by side."""
    teams = graph.pool.teams
    team_of = {
        s: min((teams.get(a, "") for a in authors), default="") for s, authors in graph.pool.authors.items()
    }
    large = {team for team, count in Counter(team_of.values()).items() if count * size > len(team_of)}
    return sorted(graph.shuffled(graph.submissions), key=lambda s: team_of[s] if team_of[s] in large else "")


def _seats(ring: list[int], reviewers: int, size: int) -> list[list[int]]:
    """Each seat's submissions. The last cluster takes the remainder too, and reviews it in overlapping runs."""
    last = len(ring) - size - len(ring) % size
    tail, step = ring[last:] * 2, gcd(size, len(ring))
    seats = []
    for place in (seat * len(ring) // reviewers for seat in range(reviewers)):
        if place < last:
            start = place // size * size
            seats.append(ring[start : start + size])
        else:
            start = (place - last) // step * step
            seats.append(tail[start : start + size])
    return seats


def _change_seats(graph: Graph, seat_of: dict[int, list[int]]) -> None:
    """Exchange whole seats until no rule is broken, or no exchange helps."""

    def cost(reviewer: int) -> int:
        graph.work[reviewer] = set()
        total = sum(
            graph.cost(reviewer, submission) if graph.permits(reviewer, submission) else FORBIDDEN_COST
            for submission in seat_of[reviewer]
        )
        graph.work[reviewer] = set(seat_of[reviewer])
        return total

    def exchange(one: int, other: int) -> None:
        seat_of[one], seat_of[other] = seat_of[other], seat_of[one]
        graph.work[one], graph.work[other] = graph.work[other], graph.work[one]

    # The seats are pencilled into the graph, so that it can tell which pairs would be mutual.
    graph.work.update({reviewer: set(seat) for reviewer, seat in seat_of.items()})
    reviewers = list(seat_of)
    unhappy = [reviewer for reviewer in reviewers if cost(reviewer)]
    stalled = 0
    # Two students who review each other count twice in `cost`, so gains can go round in a circle.
    for _ in range(2 * PATIENCE + 50 * len(unhappy)):
        if not unhappy or stalled > min(PATIENCE, 40 * len(reviewers)):
            break
        index = graph.pick(len(unhappy))
        reviewer, other = unhappy[index], reviewers[graph.pick(len(reviewers))]
        if not (own_cost := cost(reviewer)):
            unhappy[index] = unhappy[-1]
            unhappy.pop()
            continue
        before = own_cost + (other_cost := cost(other))
        exchange(reviewer, other)
        after = cost(reviewer) + cost(other)
        stalled = 0 if after < before else stalled + 1
        if after > before:
            exchange(reviewer, other)
        elif not other_cost:
            unhappy.append(other)
    graph.work.clear()
