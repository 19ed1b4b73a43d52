"""SigLIP 2's picture tower under ONNX Runtime, at one thread.

It takes the path of a picture's bytes (224 x 224 x 3), and prints that picture's vector in floats. Then for
each line of its input it encodes the picture with 8-bit weights, and prints the seconds that took.
"""

import json
import sys
import time

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors import safe_open

FUSED = "com.microsoft"


class Graph:
    """Uses the runtime's fused operators, which are its quickest."""

    def __init__(self, weights: safe_open, is_quantised: bool) -> None:
        self.weights, self.is_quantised = weights, is_quantised
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def tensor(self, name: str) -> np.ndarray:
        return self.weights.get_tensor(f"vision_model.{name}")

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                name = f"constant{len(self.constants)}"
                self.constants.append(onnx.numpy_helper.from_array(np.ascontiguousarray(value), name))
                value = name
            names.append(value)
        self.nodes.append(onnx.helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def linear(self, rows: str, name: str) -> str:
        weights, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        weights = weights.reshape(len(weights), -1).T
        if not (self.is_quantised and name.startswith("encoder")):
            return self.add("Add", self.add("MatMul", rows, weights), bias)
        scales = np.abs(weights).max(axis=0) / 63
        steps = np.round(weights / scales).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", rows, steps, scales, "", bias, domain=FUSED)

    def norm(self, rows: str, name: str) -> str:
        scale, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return self.add("LayerNormalization", rows, scale, bias, epsilon=1e-6)

    def attend(self, projections: list[str], name: str) -> str:
        heads = self.add("MultiHeadAttention", *projections, num_heads=12, domain=FUSED)
        return self.linear(heads, f"{name}.out_proj")

    def feed_forward(self, rows: str, norm: str, name: str) -> str:
        wide = self.add("FastGelu", self.linear(self.norm(rows, norm), f"{name}.fc1"), domain=FUSED)
        return self.add("Add", rows, self.linear(wide, f"{name}.fc2"))

    def session(self) -> onnxruntime.InferenceSession:
        rows = self.linear("patches", "embeddings.patch_embedding")
        rows = self.add("Add", rows, self.tensor("embeddings.position_embedding.weight"))
        for layer in (f"encoder.layers.{number}" for number in range(12)):
            normal = self.norm(rows, f"{layer}.layer_norm1")
            projections = [self.linear(normal, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
            rows = self.add("Add", rows, self.attend(projections, f"{layer}.self_attn"))
            rows = self.feed_forward(rows, f"{layer}.layer_norm2", f"{layer}.mlp")
        rows = self.norm(rows, "post_layernorm")
        thirds = [np.split(self.tensor(f"head.attention.in_proj_{part}"), 3) for part in ("weight", "bias")]
        projections = [
            self.add("Add", self.add("MatMul", source, weights.T), bias)
            for source, weights, bias in zip([self.tensor("head.probe"), rows, rows], *thirds)
        ]
        vector = self.feed_forward(self.attend(projections, "head.attention"), "head.layernorm", "head.mlp")

        ends = [
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, count, 768])]
            for name, count in [("patches", 196), (vector, 1)]
        ]
        graph = onnx.helper.make_graph(self.nodes, "siglip", *ends, self.constants)
        sets = [onnx.helper.make_opsetid("", 20), onnx.helper.make_opsetid(FUSED, 1)]
        model = onnx.helper.make_model(graph, opset_imports=sets, ir_version=10)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(model.SerializeToString(), options)


def main(picture: str) -> None:
    weights = safe_open(hf_hub_download("google/siglip2-base-patch16-224", "model.safetensors"), "numpy")
    pixels = np.fromfile(picture, np.uint8).astype(np.float32) / 127.5 - 1
    feed = {"patches": pixels.reshape(14, 16, 14, 16, 3).transpose(0, 2, 4, 1, 3).reshape(1, 196, 768)}
    vector = Graph(weights, is_quantised=False).session().run(None, feed)[0].ravel()
    session = Graph(weights, is_quantised=True).session()
    print(json.dumps((vector / np.linalg.norm(vector)).tolist()), flush=True)
    for _ in sys.stdin:
        started = time.perf_counter()
        session.run(None, feed)
        print(time.perf_counter() - started, flush=True)


main(sys.argv[1])
