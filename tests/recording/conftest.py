import pytest


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch, own_plugins):
    """No test listens for the stop key on the desktop of whoever runs it."""
    monkeypatch.setattr("bot.night.stop_key._USUAL", None)
