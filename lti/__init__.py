"""LTI 1.3 Advantage: launches, rosters and the outbox that returns grades to an LMS."""
