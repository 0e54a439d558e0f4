"""Makes the database itself refuse to change a log entry."""

from typing import Any

from django.db import migrations

TRIGGER = {
    "sqlite": [
        """CREATE TRIGGER grading_event_append_only BEFORE UPDATE ON grading_event
           BEGIN SELECT RAISE(ABORT, 'The log is append-only.'); END"""
    ],
    "postgresql": [
        """CREATE FUNCTION grading_event_append_only() RETURNS trigger LANGUAGE plpgsql
           AS $$ BEGIN RAISE EXCEPTION 'The log is append-only.'; END $$""",
        """CREATE TRIGGER grading_event_append_only BEFORE UPDATE ON grading_event
           FOR EACH ROW EXECUTE FUNCTION grading_event_append_only()""",
    ],
}


def add_trigger(apps: Any, schema_editor: Any) -> None:
    for statement in TRIGGER[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("grading", "0001_initial")]
    operations = [migrations.RunPython(add_trigger)]
