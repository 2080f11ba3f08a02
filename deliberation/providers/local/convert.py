"""Turning a SmolLM2 checkpoint into the GGUF file that llama.cpp reads."""

import json
from collections.abc import Iterator
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (it teaches NumPy the checkpoint's bfloat16)
import numpy as np
import safetensors
from numpy.typing import NDArray

Q4_0, Q8_0 = gguf.GGMLQuantizationType.Q4_0, gguf.GGMLQuantizationType.Q8_0


def convert(checkpoint: Path, target: Path) -> None:
    """Write `target` from a folder with the model's safetensors, config and tokenizer files."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]

    writer = gguf.GGUFWriter(target, "llama")
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads)
    _add_tokenizer(writer, checkpoint)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(checkpoint / "model.safetensors"):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = _interleave(weights, heads if "q_proj" in name else kv_heads)
        new_name = names[name.removesuffix(".weight")] + ".weight"
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            # Four bits are 1.3 to 1.5 times as fast as eight on a CPU. The embeddings keep eight.
            kind = Q8_0 if "embed" in name else Q4_0
            writer.add_tensor(new_name, gguf.quantize(weights, kind), raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path) -> None:
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_bytes())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """A checkpoint's tensors, one at a time, since all can take more memory than the model needs to run."""
    with safetensors.safe_open(path, "numpy") as stored:
        for name in sorted(stored.keys()):
            yield name, stored.get_tensor(name).astype(np.float32)


def _interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """The weights in llama.cpp's order, which rotates adjacent rows and not a head's two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
