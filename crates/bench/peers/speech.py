"""faster-whisper with Whisper base, at one thread, with 8-bit weights and word times.

It takes the path of some sound (16 kHz, mono, 16 bits) and prints the seconds that transcribing it took,
without the loading. It searches greedily and is told the language, which is its quickest.
"""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from ctranslate2.specs import WhisperSpec
from faster_whisper import WhisperModel
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file


def published(name: str) -> Path:
    return Path(hf_hub_download("openai/whisper-base", name))


def convert(folder: str) -> None:
    """CTranslate2's own converter needs PyTorch, which is gigabytes."""
    tensors = load_file(published("model.safetensors"))

    def weights_of(names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        weights = [tensors[f"model.{name}.weight"] for name in names]
        biases = [tensors.get(f"model.{name}.bias", np.zeros(len(weights[0]), np.float32)) for name in names]
        return np.concatenate(weights), np.concatenate(biases)

    def linear(layer: object, *names: str) -> None:
        layer.weight, layer.bias = weights_of(names)

    def norm(layer: object, name: str) -> None:
        layer.gamma, layer.beta = weights_of((name,))

    def attention(layer: object, name: str, groups: list[str]) -> None:
        norm(layer.layer_norm, f"{name}_layer_norm")
        for projection, group in zip(layer.linear, [*groups, "out"]):
            linear(projection, *(f"{name}.{part}_proj" for part in group.split()))

    spec = WhisperSpec(6, 8, 6, 8)
    for side, tower in [("encoder", spec.encoder), ("decoder", spec.decoder)]:
        tower.position_encodings.encodings = tensors[f"model.{side}.embed_positions.weight"]
        norm(tower.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(tower.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", ["q k v"])
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ["q", "k v"])
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensors["model.decoder.embed_tokens.weight"]

    generation = json.loads(published("generation_config.json").read_bytes())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    tokenizer = json.loads(published("tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    spec.register_vocabulary(sorted(ids, key=ids.get))
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(folder)
    shutil.copy(published("tokenizer.json"), folder)


def main(sound: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        convert(folder)
        model = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=1)
    samples = np.fromfile(sound, "<i2").astype(np.float32) / 32768
    started = time.perf_counter()
    segments, _ = model.transcribe(samples, language="en", beam_size=1, word_timestamps=True, vad_filter=True)
    text = "".join(segment.text for segment in segments)
    print(json.dumps({"seconds": time.perf_counter() - started, "text": text}))


main(sys.argv[1])
