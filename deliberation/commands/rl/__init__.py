"""What the `deliberate rl` commands do."""

from importlib.util import find_spec

from ...errors import InputError


def require_jax() -> None:
    """Refuse to train where JAX is missing. The package leaves it out on Intel Macs."""
    if not (find_spec("jax") and find_spec("optax")):
        raise InputError(
            "This command needs JAX, which is not installed. JAX no longer supports Intel Macs, where "
            "only `rl report` and `rl signal --html` work. Elsewhere, run `pip install jax optax`."
        )
