"""Leave one out: how much worse the estimate of a submission's grade is without this grader (C.4).

The dissertation refits the class once for each grader and measures against the true grades. Here the refit is
local, which keeps the cost linear: the submission's estimate and its other graders' biases settle again, and
the rest of the class stands still. The true grade is the staff's, or the simulation's. Failing both, each
fellow reviewer in turn is held out and stands in for it, which adds noise but favours nobody.
"""

from dataclasses import replace

import numpy as np

from mechanisms.metagrading.base import Mechanism, Options
from mechanisms.metagrading.estimation import estimate
from mechanisms.metagrading.grouping import Grouping
from mechanisms.metagrading.reports import Reports


def _pay(reports: Reports, options: Options) -> np.ndarray:
    options = replace(options, estimate_bias=options.estimate_bias and options.bias_correction)
    # Staff's grades judge the estimates here, so they must not also be the estimates.
    fit = estimate(replace(reports, staff=None), options)
    submissions = reports.by_submission
    # A grader's bias follows a change in one of their submissions' grades by this share, and so resists it less.
    follows = fit.reliability / (1 / fit.prior.bias_variance + reports.by_batch.sizes * fit.reliability)
    resistance = fit.weight * (1 - follows * options.estimate_bias)
    total = fit.prior.grade_variance**-0.5 + submissions.spread(submissions.sum(resistance))
    miss = reports.score - fit.bias - fit.grade
    pull = fit.weight * miss

    def gain(target: np.ndarray, with_it: np.ndarray | float, without_it: np.ndarray) -> np.ndarray:
        """All three are measured from the full estimate."""
        return (target - without_it) ** 2 - (target - with_it) ** 2

    alone_out = -pull / (total - resistance)
    if reports.truth is not None:
        payment = gain(submissions.spread(reports.truth) - fit.grade, 0, alone_out)
    else:
        one, other = submissions.pairs
        own, held = np.concatenate([one, other]), np.concatenate([other, one])
        both_out = -(pull[own] + pull[held]) / (total[own] - resistance[own] - resistance[held])
        # The held-out report is corrected by the bias that its grader's other reviews show.
        target = miss / (1 - follows * options.estimate_bias)
        payment = Grouping(own, len(miss)).known_mean(gain(target[held], alone_out[held], both_out))
    checked = reports.checked
    return reports.with_staff(payment, gain(reports.staff_score - fit.grade[checked], 0, alone_out[checked]))


LOO = Mechanism(
    "loo",
    "Leave one out",
    "Pays for how much a review improved the grade: hard to game, but a noisy measure of accuracy.",
    _pay,
    corrects_bias=True,
)
