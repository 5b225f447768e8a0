import pytest

from scoreform.targets.paper import pdf


@pytest.fixture(params=["plutoprint", pytest.param("weasyprint", marks=pytest.mark.slow)])
def engine(request, monkeypatch):
    """Runs a test on each engine that is installed."""
    pytest.importorskip(request.param)
    monkeypatch.setattr(pdf, "ENGINE", request.param)
