"""How JAX is set up to train."""

import os
from collections.abc import Callable
from functools import cache
from typing import ParamSpec, TypeVar, cast

import jax
from jax import Array
from platformdirs import user_cache_path

P = ParamSpec("P")
T = TypeVar("T")


@cache
def use_one_core() -> None:
    """Call before JAX computes anything. These networks are too small to gain from threads.

    With one thread, sums are also taken in one order, so results do not depend on the number of cores.
    """
    os.environ["PJRT_NPROC"] = "1"
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # so that workers can share a GPU
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(user_cache_path("deliberation") / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)


def compiled(function: Callable[P, T]) -> Callable[P, T]:
    """`jax.jit` for a function whose first argument is its settings, tuned for many small kernels."""
    options = {
        "xla_cpu_prefer_vector_width": 512,  # AVX-512, where a CPU has it
        "xla_cpu_enable_fast_min_max": True,
        "xla_cpu_enable_concurrency_optimized_scheduler": False,  # there is one thread
    }
    if not jax.config.values["jax_disable_most_optimizations"]:  # JAX's own switch, which sets level 0
        options["xla_backend_optimization_level"] = 1  # compiles sooner than the default, and runs no slower
    return cast(Callable[P, T], jax.jit(function, static_argnums=0, compiler_options=options))


def pick(table: Array, rows: Array) -> Array:
    """`table[rows]`, without the work of allowing for negative rows."""
    return table.at[rows].get(mode="clip", wrap_negative_indices=False)
