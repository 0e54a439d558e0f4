"""Every change of state, as in `grading.actions`."""
