"""8-bit matrix products whose result for a word does not depend on the batch.

ONNX Runtime's dynamic quantization picks one scale for a whole batch of activations. Here each piece has its own.
"""

from typing import Any

import numpy as np


def quantize(graph: bytes) -> bytes:
    """Replace each product with a constant matrix. Weights get a scale per column, activations a scale per row."""
    import onnx
    from onnx.helper import make_node
    from onnx.numpy_helper import from_array, to_array

    model = onnx.load_from_string(graph)
    constants = {each.name: each for each in model.graph.initializer}
    added = {"q.last": np.array([-1]), "q.zero": np.array(128, np.uint8), "q.tiny": np.array(1e-9, np.float32)}
    added |= {"q.one": np.array(1, np.float32), "q.range": np.array(1 / 127, np.float32)}
    nodes: list[Any] = []
    quantized = set()
    for node in model.graph.node:
        if node.op_type != "MatMul" or node.input[1] not in constants or len(constants[node.input[1]].dims) != 2:
            nodes.append(node)
            continue
        (x, w), y = node.input, node.output[0]
        weights = to_array(constants[w])
        scales = np.abs(weights).max(0).clip(1e-9) / 127
        added |= {f"{w}.q": np.rint(weights / scales).astype(np.int8), f"{w}.scale": scales.astype(np.float32)}
        if x not in quantized:
            quantized.add(x)
            nodes += [
                make_node("Abs", [x], [f"{x}.abs"]),
                make_node("ReduceMax", [f"{x}.abs", "q.last"], [f"{x}.max"]),
                make_node("Mul", [f"{x}.max", "q.range"], [f"{x}.step"]),
                make_node("Add", [f"{x}.step", "q.tiny"], [f"{x}.scale"]),
                make_node("Div", [x, f"{x}.scale"], [f"{x}.scaled"]),
                make_node("QuantizeLinear", [f"{x}.scaled", "q.one", "q.zero"], [f"{x}.q"]),
            ]
        operands = [f"{x}.q", f"{w}.q", "q.one", f"{w}.scale", "q.zero"]
        nodes += [
            make_node("MatMulIntegerToFloat", operands, [f"{y}.scaled"], domain="com.microsoft"),
            make_node("Mul", [f"{y}.scaled", f"{x}.scale"], [y]),
        ]
    used = {name for node in nodes for name in node.input}
    kept = [each for name, each in constants.items() if name in used]
    kept += [from_array(values, name) for name, values in added.items()]
    rewritten = onnx.helper.make_graph(nodes, model.graph.name, model.graph.input, model.graph.output, kept)
    opsets = [*model.opset_import, onnx.helper.make_opsetid("com.microsoft", 1)]
    return onnx.helper.make_model(rewritten, opset_imports=opsets, ir_version=model.ir_version).SerializeToString()
