import pytest

from mechanisms.metagrading import MECHANISMS
from simulations import plugins
from simulations.strategies import STRATEGIES


@pytest.fixture
def own_registries(monkeypatch):
    """What a plug-in registers is gone after the test."""
    for registry in (MECHANISMS, STRATEGIES):
        monkeypatch.setattr(registry, "_members", dict(registry._members))
    yield
    plugins.LOADED.clear()


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing takes longer than a small study does."""
    monkeypatch.setattr("simulations.running.run._draw", lambda *_: [])
