import os

import pytest

from deliberation.rl.runtime import use_one_core


@pytest.fixture(scope="session", autouse=True)
def compile_once(tmp_path_factory):
    """This process and those that it starts share a compilation cache, which is not the user's.

    The tests' worlds are tiny, so optimising their code would take far longer than it saves.
    """
    import jax

    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:  # the folder above is this run's, and all its workers have it
        folder = folder.parent
    cache = str(folder / "compiled")
    os.environ["JAX_COMPILATION_CACHE_DIR"] = cache
    jax.config.update("jax_compilation_cache_dir", cache)
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"
    jax.config.update("jax_disable_most_optimizations", True)
    use_one_core()
