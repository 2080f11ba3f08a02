"""The embedded models that go by a name. Each is downloaded and converted on its first use."""

from typing import NamedTuple

from .grammar import Caps


class Named(NamedTuple):
    repository: str
    caps: Caps  # tight, for speed
    # On a CPU, flash attention reads a prompt a little faster, but writes a reply much more slowly.
    flash_attention_on_cpu: bool = True


LARGER = "SmolLM2-1.7B-Instruct"
NAMED = {
    "": Named("HuggingFaceTB/SmolLM2-360M-Instruct", Caps(1, 40, 70)),
    # Its replies are longer, with room to pass on each fact of a short view.
    LARGER: Named(f"HuggingFaceTB/{LARGER}", Caps(5, 60, 90), flash_attention_on_cpu=False),
}
OTHER_MODEL_CAPS = Caps(4, 240, 720)


def read_id(text: str) -> str | None:
    """The id of a GGUF file, or of a named model in any letter case, with or without "-Instruct"."""
    if text.lower().endswith(".gguf"):
        return text
    spellings = {name.lower().removesuffix(end): name for name in NAMED for end in ("", "-instruct")}
    return spellings.get(text.lower())


def caps_of(model_id: str) -> Caps:
    return NAMED[model_id].caps if model_id in NAMED else OTHER_MODEL_CAPS
