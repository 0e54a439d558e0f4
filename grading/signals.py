"""Where other apps take part, without this one knowing them."""

from django.dispatch import Signal

before_allocation = Signal()
"""Sent with `assignment` by the allocation job, outside any transaction: the time to refresh a roster."""

grades_changed = Signal()
"""Sent with `assignment` and `member_ids`, inside the transaction that changed what those students see."""
