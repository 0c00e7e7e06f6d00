"""8-bit matrix products whose result for a word does not depend on the batch.

ONNX Runtime's dynamic quantization picks one scale for a whole batch of activations. Here each piece has its own.
A few channels of a transformer are far larger than the rest and would take all 8 bits, so part of their size is first
moved into the weights, as in SmoothQuant.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fstag.runtime.session import Session
from fstag.scoring.arrays import Array

# The table of pieces has at least this many. Those of positions and types take little room.
_LARGE_TABLE_ROWS = 1024
_CONSTANTS = {
    "q.last": np.array([-1]),
    "q.zero": np.array(128, np.uint8),
    "q.one": np.array(1, np.float32),
    "q.range": np.array(1 / 127, np.float32),
    "q.tiny": np.array(1e-9, np.float32),
}


def quantize(graph: bytes, probe: tuple[Array, Array, Array]) -> bytes:
    """Replace each product with a constant matrix, and the table of pieces.

    Weights get a scale per column, and activations and embeddings a scale per row.
    """
    import onnx
    from onnx.helper import make_node
    from onnx.numpy_helper import from_array, to_array

    model = onnx.load_from_string(graph)
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    products = {node.output[0]: node.input[0] for node in model.graph.node if _has_weights(node, constants)}
    excess = _excess(model, sorted(set(products.values())), probe)
    added: dict[str, Any] = dict(_CONSTANTS)
    nodes: list[Any] = []
    for node in model.graph.node:
        if _looks_up(node, constants):
            lookup, stored = _lookup_in_int8(node, to_array(constants[node.input[0]]))
            nodes, added = nodes + lookup, added | stored
            continue
        if node.output[0] not in products:
            nodes.append(node)
            continue
        (x, w), y = node.input, node.output[0]
        if f"{x}.damping" not in added:
            added[f"{x}.damping"] = 1 / excess[x]
            nodes += [
                make_node("Mul", [x, f"{x}.damping"], [f"{x}.even"]),
                make_node("Abs", [f"{x}.even"], [f"{x}.abs"]),
                make_node("ReduceMax", [f"{x}.abs", "q.last"], [f"{x}.max"]),
                make_node("Mul", [f"{x}.max", "q.range"], [f"{x}.step"]),
                make_node("Add", [f"{x}.step", "q.tiny"], [f"{x}.scale"]),
                make_node("Div", [f"{x}.even", f"{x}.scale"], [f"{x}.scaled"]),
                make_node("QuantizeLinear", [f"{x}.scaled", "q.one", "q.zero"], [f"{x}.q"]),
            ]
        weights = to_array(constants[w]) * excess[x][:, None]
        scales = np.abs(weights).max(0).clip(1e-9) / 127
        added |= {f"{y}.weights": np.rint(weights / scales).astype(np.int8), f"{y}.scales": scales}
        operands = [f"{x}.q", f"{y}.weights", "q.one", f"{y}.scales", "q.zero"]
        nodes += [
            make_node("MatMulIntegerToFloat", operands, [f"{y}.product"], domain="com.microsoft"),
            make_node("Mul", [f"{y}.product", f"{x}.scale"], [y]),
        ]
    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in constants.items() if name in used]
    kept += [from_array(values, name) for name, values in added.items()]
    rewritten = onnx.helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output[:1], kept)
    versions = {opset.domain: opset.version for opset in model.opset_import} | {"com.microsoft": 1}
    opsets = [onnx.helper.make_opsetid(domain, version) for domain, version in versions.items()]
    return onnx.helper.make_model(rewritten, opset_imports=opsets, ir_version=model.ir_version).SerializeToString()


def _looks_up(node: Any, constants: Mapping[str, Any]) -> bool:
    if node.op_type != "Gather" or node.input[0] not in constants or any(one.i for one in node.attribute):
        return False
    return len(shape := constants[node.input[0]].dims) == 2 and shape[0] >= _LARGE_TABLE_ROWS


def _lookup_in_int8(node: Any, table: Array) -> tuple[list[Any], dict[str, Array]]:
    """The steps and the constants that look up embeddings which are stored with a scale for each."""
    from onnx import TensorProto
    from onnx.helper import make_node

    ids, y = node.input[1], node.output[0]
    scales = np.abs(table).max(1, keepdims=True).clip(1e-9) / 127
    steps = [
        make_node("Gather", [f"{y}.table", ids], [f"{y}.rounded"]),
        make_node("Cast", [f"{y}.rounded"], [f"{y}.wide"], to=TensorProto.FLOAT),
        make_node("Gather", [f"{y}.scales", ids], [f"{y}.scale"]),
        make_node("Mul", [f"{y}.wide", f"{y}.scale"], [y]),
    ]
    return steps, {f"{y}.table": np.rint(table / scales).astype(np.int8), f"{y}.scales": scales}


def _has_weights(node: Any, constants: Mapping[str, Any]) -> bool:
    return node.op_type == "MatMul" and node.input[1] in constants and len(constants[node.input[1]].dims) == 2


def _excess(model: Any, names: list[str], probe: tuple[Array, Array, Array]) -> dict[str, Any]:
    """For each activation, the square root of how far each channel exceeds the median one. Any text shows that."""
    for name in names:
        model.graph.output.add(name=name)
    excess = {}
    for name, values in zip(names, Session(model.SerializeToString()).outputs(*probe)[1:], strict=True):
        sizes = np.sqrt(np.square(values.reshape(-1, values.shape[-1])).mean(0)) + 1e-9
        # Rounded, so that the last bits of one machine's sums do not give it another graph.
        excess[name] = np.sqrt(sizes / np.median(sizes)).clip(1).round(1).astype(np.float32)
    return excess
