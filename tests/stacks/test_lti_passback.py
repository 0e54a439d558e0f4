"""Passback on real processes, through faults and a killed worker. `benchmarks.passback` runs it at full size."""

import psycopg

from tests.lms_platform import Platform
from tests.lms_stack import LMS_SETTINGS, LargeClass
from tests.services import eventually
from tests.stack import Stack

GRADES = 60


def test_every_grade_ends_up_right_through_faults_and_a_killed_worker(production):
    with (
        Platform("canvas" if production else "moodle") as platform,
        Stack(production, SECONDMARK_LTI_TIMEOUT="0.4", **LMS_SETTINGS) as stack,
    ):
        large = LargeClass(stack, platform, GRADES)
        platform.fault_rate, platform.stall = 0.3, 0.6
        large.release()
        eventually(lambda: large.right() >= GRADES / 3)
        assert large.right() < GRADES
        large.kill_the_worker()
        if production:
            # The benchmark waits for the missed heartbeats; here they are only made to look old.
            with psycopg.connect(stack.environment["DATABASE_URL"]) as database:
                database.execute("UPDATE grading_job SET heartbeat_at = heartbeat_at - interval '1 minute'")
        large.wait_until_shown_as_sent(seconds=180)
        assert large.right() == GRADES and len(large.course.items) == 2
        assert platform.faults.total() - platform.faults["none"] > GRADES / 3
        logs = "".join(stack.log(name) for name in stack.processes)
        assert not [secret for secret in platform.secrets_seen if secret in logs]
