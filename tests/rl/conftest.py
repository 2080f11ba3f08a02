import os

import jax
import pytest

from deliberation.rl.runtime import use_one_core


@pytest.fixture(scope="session", autouse=True)
def compile_once(tmp_path_factory):
    """This process and those that it starts share a compilation cache, which is not the user's."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:  # the folder above is this run's, and all its workers have it
        folder = folder.parent
    cache = str(folder / "compiled")
    os.environ["JAX_COMPILATION_CACHE_DIR"] = cache
    jax.config.update("jax_compilation_cache_dir", cache)
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    use_one_core()


@pytest.fixture
def optimised():
    """What is compiled during this test is optimised, as it is for a user."""
    jax.config.update("jax_disable_most_optimizations", False)
    yield
    jax.config.update("jax_disable_most_optimizations", True)
