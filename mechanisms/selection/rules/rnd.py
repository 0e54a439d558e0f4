"""RND: any submission, by lot."""

import numpy as np

from mechanisms.selection.rule import Rule, Situation


def priority(situation: Situation) -> np.ndarray:
    return np.zeros(len(situation.open))


RND = Rule(
    "rnd",
    "At random",
    "Every submission is as likely to be checked as any other.",
    priority,
    "It was drawn at random, so that any submission may be checked, however well its reviewers agree.",
)
