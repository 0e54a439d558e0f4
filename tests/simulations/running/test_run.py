import json
import subprocess

import pytest
from django.core.management import CommandError, call_command

from simulations.experiments import EXPERIMENTS
from simulations.running.job import Job
from tests.services import eventually
from tests.simulations.commands import SMALL, documented, running, simulate


def test_a_run_writes_results_figures_and_a_manifest(tmp_path):
    results = simulate(SMALL, tmp_path, "--seed", 3)
    assert ",".join(results.columns) == "experiment,mechanism,bias_correction,strategy,x,metric,mean,se"
    assert len(results) == 6 and (results["se"] > 0).all()
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["seed"], manifest["settings"]["assignments"], manifest["finished"]) == (
        3,
        [1, 2, 3],
        True,
    )
    assert manifest["versions"].keys() >= {"secondmark", "python", "numpy"}
    assert [(tmp_path / name).read_bytes()[:4] for name in manifest["files"]] == [
        b"expe",
        b"\x89PNG",
        b"%PDF",
    ]


def test_the_list_describes_every_experiment(capsys):
    call_command("simulate", "--list")
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines if line[0] != " "] == EXPERIMENTS.names()


def test_a_killed_run_on_two_workers_leaves_none_behind_and_resumes_to_the_same_results(
    tmp_path, capsys, no_figures, own_registries
):
    # In the workers, the third unit never ends.
    stall = (
        "    import multiprocessing, time\n"
        "    if multiprocessing.parent_process() and len(reports.score) == 240:\n"
        "        time.sleep(600)\n"
    )
    (tmp_path / "mine.py").write_text(documented("python").replace("    return", stall + "    return"))
    options = "continuous-effort --students 20 --assignments 1..4 --semesters 2 --mechanisms distance,phi-kl"
    plugin, killed = ("--plugin", tmp_path / "mine.py"), tmp_path / "killed"
    command = ("simulate", *options.split(), *plugin, "--workers", 2, "--out", killed)
    with running(*command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        eventually(lambda: len(list(killed.glob("units/*.json"))) == 3)
        process.kill()
        process.communicate(timeout=60)  # the workers hold the pipe for as long as they live
    assert not (killed / "results.csv").exists()
    simulate(options, killed, *plugin)
    assert "Resuming: 3 of 4" in capsys.readouterr().err
    simulate(options, tmp_path / "whole", *plugin)
    assert (killed / "results.csv").read_bytes() == (tmp_path / "whole" / "results.csv").read_bytes()


@pytest.mark.usefixtures("no_figures")
class TestTheFolder:
    def test_only_missing_or_damaged_units_are_done_again(self, tmp_path, monkeypatch):
        first, done, perform = simulate(SMALL, tmp_path), [], Job.perform
        (tmp_path / "units" / "0.json").unlink()
        (tmp_path / "units" / "2.json").write_text('{"mechanism": ["m')
        monkeypatch.setattr(Job, "perform", lambda job, unit: done.append(unit["x"]) or perform(job, unit))
        assert simulate(SMALL, tmp_path).equals(first)
        assert done == [1, 3]

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            (f"{SMALL} --seed 1", "seed was 0, not 1"),
            (f"{SMALL} --biased false", "biased was true, not false"),
            ("grade-recovery --quick", "it is of continuous-effort"),
        ],
    )
    def test_a_different_run_is_refused_until_it_is_discarded(self, tmp_path, options, message):
        first = simulate(SMALL, tmp_path)
        (tmp_path / "notes.txt").write_text("mine")
        with pytest.raises(CommandError, match=message):
            simulate(options, tmp_path)
        assert simulate(SMALL, tmp_path).equals(first)
        assert not simulate(options, tmp_path, "--fresh").equals(first)
        assert (tmp_path / "notes.txt").exists()

    def test_other_versions_do_not_resume(self, tmp_path, monkeypatch):
        simulate(SMALL, tmp_path)
        monkeypatch.setattr("platform.python_version", lambda: "4.0")
        with pytest.raises(CommandError, match=r"python was 3\..*, not 4\.0"):
            simulate(SMALL, tmp_path)

    def test_edited_code_is_pointed_out_and_refused_if_it_divides_the_work_anew(
        self, tmp_path, monkeypatch, capsys
    ):
        simulate(SMALL, tmp_path)
        monkeypatch.setattr("simulations.running.folder.code_digest", lambda: "edited")
        simulate(SMALL, tmp_path)
        assert "code has changed" in capsys.readouterr().err
        monkeypatch.setattr("simulations.peers.terms._PAIRS_IN_A_UNIT", 1)
        with pytest.raises(CommandError, match="other units"):
            simulate(SMALL, tmp_path)

    @pytest.mark.parametrize("name", ["results.csv", "manifest.json"])
    def test_a_file_from_elsewhere_is_never_replaced(self, tmp_path, name):
        (tmp_path / name).write_text('{"mine": 1}')
        with pytest.raises(CommandError, match="not from a known run"):
            simulate(SMALL, tmp_path, "--fresh")
        assert [file.read_text() for file in tmp_path.iterdir()] == ['{"mine": 1}']

    def test_a_file_is_no_folder(self, tmp_path):
        (tmp_path / "file").touch()
        with pytest.raises(CommandError, match="cannot be written"):
            simulate(SMALL, tmp_path / "file")
