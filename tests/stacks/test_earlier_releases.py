"""What any release stored opens whole: it is loaded into that release's tables, and migrated from there."""

import json
import zipfile

import pytest

from tests.stack import CHECKOUT, Stack


def contents(path):
    """Each table's rows by column, and each uploaded file."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name.startswith("files/")}
        tables = {}
        for name in (name for name in archive.namelist() if name.startswith("tables/")):
            columns, *rows = map(json.loads, archive.read(name).splitlines())
            tables[name] = [dict(zip(columns, row, strict=True)) for row in rows]
    return tables, files


@pytest.mark.parametrize(
    "release", sorted((CHECKOUT / "tests" / "releases").glob("*.zip")), ids=lambda path: path.stem
)
def test_a_releases_database_opens_whole(release, production, tmp_path):
    with zipfile.ZipFile(release) as archive:
        scene = json.loads(archive.read("scene.json"))
    with Stack(production, starts=False) as stack:
        stack.run("restore", release)
        stack.run("backup", tmp_path / "now.zip")
        (tables, files), (tables_now, files_now) = contents(release), contents(tmp_path / "now.zip")
        assert files and files_now == files
        for name, rows in tables.items():
            assert [
                {column: now[column] for column in row}
                for row, now in zip(rows, tables_now[name], strict=True)
            ] == rows, name

        seen = stack.call("tests.scenes.read_everything", scene)
    assert min(seen["statuses"]) == 200 and max(seen["statuses"]) < 500
    assert (
        [grade["points"] for grade in seen["grades"]] == [grade["points"] for grade in scene["grades"]] != []
    )
