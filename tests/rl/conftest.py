import os

import pytest

from deliberation.rl.foraging.runtime import use_one_core


@pytest.fixture(scope="session", autouse=True)
def compile_once(tmp_path_factory):
    """This process and those that it starts share a compilation cache, which is not the user's.

    The tests' worlds are tiny, so optimising their code would take far longer than it saves.
    """
    import jax

    cache = str(tmp_path_factory.mktemp("compiled"))
    os.environ["JAX_COMPILATION_CACHE_DIR"] = cache
    jax.config.update("jax_compilation_cache_dir", cache)
    os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"
    jax.config.update("jax_disable_most_optimizations", True)
    use_one_core()
