"""Markov chain machinery that the grading models share."""
