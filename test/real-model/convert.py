"""Downloads a SmolLM2 model and writes it as GGUF: convert.py MODEL FILE

conda-forge's llama.cpp comes without its converter, which also needs PyTorch. This uses llama.cpp's `gguf` library alone.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import snapshot_download

model, target = sys.argv[1:]
folder = Path(snapshot_download(model, allow_patterns=["config.json", "tokenizer*.json", "model.safetensors"]))
config = json.loads((folder / "config.json").read_text())
heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(target, "llama")
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["attn_q"])
writer.add_head_count_kv(heads["attn_k"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

tokenizer = json.loads((folder / "tokenizer.json").read_text())
vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_add_bos_token(False)
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
with gguf.utility.SafetensorsLocal(folder / "model.safetensors") as tensors:
    for original, tensor in tensors.items():
        assert tensor.dtype == "BF16", f"{original} is {tensor.dtype}"
        name = names.get_name(original, try_suffixes=[".weight"])
        weights = tensor.mmap_bytes().view(numpy.uint16).reshape(tensor.shape)
        if count := heads.get(name.split(".")[-2]):
            # For rotary embeddings, Transformers pairs the two halves of a head, and llama.cpp pairs neighbouring rows.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        if weights.ndim == 1:
            writer.add_tensor(name, (weights.astype(numpy.uint32) << 16).view(numpy.float32))
        else:
            writer.add_tensor(name, weights, raw_dtype=gguf.GGMLQuantizationType.BF16)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
