"""The wheel holds everything that the command needs, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig

import httpx

from tests.fixtures import simulated_reviews
from tests.stack import CHECKOUT, Stack


def test_an_installed_wheel_serves_and_grades(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        CHECKOUT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    )
    install = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "--quiet",
        "--python",
        sys.executable,
        "--no-deps",
    ]
    subprocess.run([*install, "--target", site, source], check=True)
    shutil.rmtree(source)
    # -S leaves out the development install, so only the wheel and the libraries can be imported.
    command = [sys.executable, "-S", str(site / "bin" / "secondmark")]
    with Stack(demo=True, command=command, PYTHONPATH=f"{site}:{sysconfig.get_path('purelib')}") as stack:
        assert "Demo term" in httpx.get(f"{stack.url}/demo/instructor", follow_redirects=True).text
        assert httpx.get(f"{stack.url}/static/grading/secondmark.css").status_code == 200
        simulated_reviews()[0].to_csv(tmp_path / "reviews.csv", index=False)
        assert len(stack.run("grade", tmp_path / "reviews.csv", "--scale", "0:10").splitlines()) == 25
