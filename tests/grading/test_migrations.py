import pytest
from django.core.management import call_command
from django.db import DatabaseError, transaction


def test_the_migrations_describe_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out


def test_the_database_refuses_to_rewrite_the_log(course):
    with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        course.events.update(verb="nothing happened")
