"""A whole installation in one ZIP file, which restores into SQLite or PostgreSQL and into any later release.

`manifest.json` names the migrations that the rows belong to, `tables/` holds one JSON array a row, and `files/`
the uploads.
"""

import base64
import json
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from mechanisms.errors import InputError

FORMAT = 1
BATCH = 1000
# Django refills these itself, and nobody is worse off for signing in again.
LEFT_OUT = {"auth", "axes", "contenttypes", "sessions"}

Report = Callable[[str], object]
"""Called with each table's or file's name as it is done."""


def back_up(path: Path, report: Report) -> None:
    """Safe while the service runs. The file appears only when it is whole, and only its owner can read it."""
    draft = path.with_name(f"{path.name}.part")
    draft.touch(mode=0o600)
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
            loader = MigrationLoader(connection)
            applied = sorted(node for node in loader.applied_migrations if node in loader.graph.nodes)
            if not applied:
                raise InputError("This database is empty, so there is nothing to back up.")
            tables = _tables(loader.project_state(applied).apps)
            rows = {name: _dump(archive, name, model, report) for name, model in tables.items()}
            archive.writestr(
                "manifest.json", json.dumps({"format": FORMAT, "migrations": applied, "rows": rows})
            )
            archive.writestr("secret-key", settings.SECRET_KEY)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def restore(path: Path, report: Report) -> None:
    """Into an installation that holds nothing yet. The rows arrive in one transaction, or not at all."""
    with zipfile.ZipFile(path) as archive:
        if "manifest.json" not in archive.namelist() or archive.testzip():
            raise InputError("That is not a whole Secondmark backup.")
        manifest = json.loads(archive.read("manifest.json"))
        executor = MigrationExecutor(connection)
        wanted = [(app, name) for app, name in manifest["migrations"]]
        if manifest["format"] != FORMAT or not set(wanted) <= executor.loader.graph.nodes.keys():
            raise InputError("That backup comes from a later release. Upgrade Secondmark first.")
        tables = _tables(executor.loader.project_state(wanted).apps)
        _require_empty(executor, wanted, tables)
        steps = executor.migration_plan(executor.loader.graph.leaf_nodes())
        executor.migrate([], [step for step in steps if (step[0].app_label, step[0].name) in wanted])
        with transaction.atomic():
            for name, model in tables.items():
                _load(archive, name, model, report)
            with connection.cursor() as cursor:
                for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
                    cursor.execute(statement)
        (settings.DATA_DIR / "secret-key").write_bytes(archive.read("secret-key"))
    call_command("migrate", verbosity=0)


@contextmanager
def _snapshot() -> Iterator[None]:
    """One view of the database, which keeps no writer waiting."""
    connection.ensure_connection()
    connection.transaction_mode = None  # type: ignore[attr-defined]
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def _tables(apps: Any) -> dict[str, Any]:
    every = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in every if model._meta.app_label not in LEFT_OUT}


def _require_empty(
    executor: MigrationExecutor, wanted: list[tuple[str, str]], tables: dict[str, Any]
) -> None:
    present = set(connection.introspection.table_names())
    is_ahead = not executor.loader.applied_migrations.keys() <= set(wanted)
    if is_ahead or any(model._base_manager.exists() for name, model in tables.items() if name in present):
        raise InputError(
            "This installation has been used. Restore into a new database, before its first start."
        )


def _dump(archive: zipfile.ZipFile, name: str, model: Any, report: Report) -> int:
    fields, count = model._meta.concrete_fields, 0
    uploads = [place for place, field in enumerate(fields) if isinstance(field, models.FileField)]
    paths: list[str] = []
    with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as table:
        table.write(f"{json.dumps([field.attname for field in fields])}\n".encode())
        for row in (
            model._base_manager.order_by("pk")
            .values_list(*(field.attname for field in fields))
            .iterator(BATCH)
        ):
            table.write(f"{json.dumps(row, default=_as_text)}\n".encode())
            paths += [row[place] for place in uploads]
            count += 1
    report(name)
    for path in paths:
        try:
            with (
                default_storage.open(path) as file,
                archive.open(f"files/{path}", "w", force_zip64=True) as copy,
            ):
                shutil.copyfileobj(file, copy)
        except FileNotFoundError:
            raise InputError(
                f"The file {path} was replaced during the backup, or is lost. Run the backup again."
            ) from None
        report(path)
    return count


def _as_text(value: Any) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _load(archive: zipfile.ZipFile, name: str, model: Any, report: Report) -> None:
    for field in model._meta.concrete_fields:
        # These models are throwaway copies, and their rows keep the times that they had.
        field.auto_now = field.auto_now_add = False
    with archive.open(f"tables/{name}.jsonl") as table:
        fields = [model._meta.get_field(column) for column in json.loads(table.readline())]
        batch = []
        for line in table:
            values = dict(zip(fields, json.loads(line), strict=True))
            batch.append(model(**{field.attname: field.to_python(value) for field, value in values.items()}))
            for path in (value for field, value in values.items() if isinstance(field, models.FileField)):
                default_storage.delete(path)
                with archive.open(f"files/{path}") as file:
                    default_storage.save(path, File(file))
                report(path)
            if len(batch) == BATCH:
                model._base_manager.bulk_create(batch)
                batch = []
        model._base_manager.bulk_create(batch)
    report(name)
