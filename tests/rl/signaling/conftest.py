import pytest


@pytest.fixture(autouse=True)
def always_optimised(optimised):
    """The game compiles quickly and plays for long, so here optimising does pay."""
