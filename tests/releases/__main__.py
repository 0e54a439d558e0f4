import json
import zipfile
from importlib.metadata import version
from pathlib import Path

from tests.lms_platform import Platform
from tests.lms_stack import LMS_SETTINGS, LargeClass
from tests.stack import Stack

PHASES = ["released", "checking", "reviewing", "submitting"]

path = Path(__file__).with_name(f"{version('secondmark')}.zip")
assert not path.exists(), "A release's database never changes."
with Platform("moodle") as platform, Stack(**LMS_SETTINGS) as stack:
    scene = stack.call("tests.scenes.course_in_mid_term", 8, PHASES)
    stack.call("tests.scenes.add_plans_and_decisions", scene)
    stack.call("tests.scenes.imported_course", 8)
    student = stack.api(scene["students"][0]["token"])
    student.post(
        f"assignments/{scene['submitting']}/mine/submission", files={"files": ("essay.txt", b"Kept.")}
    ).raise_for_status()
    in_moodle = LargeClass(stack, platform, 4)
    in_moodle.release()
    in_moodle.wait_until_shown_as_sent(seconds=60)
    stack.call("tests.scenes.wait_until_idle")
    grades = student.get(f"assignments/{scene['released']}/mine").json()["grades"]
    stack.kill("serve")
    stack.run("backup", path)
with zipfile.ZipFile(path, "a") as archive:
    archive.writestr("scene.json", json.dumps(scene | {"phases": PHASES, "grades": grades}))
