import os
import time

import pytest

from gradefiles.work import confinement
from gradefiles.work.confinement import confined
from mechanisms.errors import InputError


def test_a_child_stays_warm():
    assert confined(os.getpid) == confined(os.getpid) != os.getpid()


def test_work_past_the_memory_cap_is_refused():
    with pytest.raises(InputError, match="1 GB of memory"):
        confined(bytearray, 2 * 10**9)


def test_work_past_the_time_cap_is_ended_and_the_next_call_works(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match="seconds"):
        patch.setattr(confinement, "MAX_SECONDS", 0.05)
        confined(time.sleep, 60)
    assert confined(abs, -1) == 1
