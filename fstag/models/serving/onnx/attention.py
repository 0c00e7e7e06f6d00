"""ONNX Runtime's own attention in place of the many small steps that tracing leaves of each.

On one sentence, starting those steps takes longer than their sums.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnx import NodeProto


def fuse_attention(graph: bytes, heads: int) -> bytes:
    """Attention of any other form than torch's scaled dot product is left as it is. The caller checks the result."""
    import onnx

    model = onnx.load_from_string(graph)
    makers = {name: node for node in model.graph.node for name in node.output}

    def source(name: str, *steps: str) -> "NodeProto | None":
        """Go back from a value through these operators, each time by the first input, and return the last node."""
        node = None
        for step in steps:
            if (node := makers.get(name)) is None or node.op_type != step:
                return None
            name = node.input[0]
        return node

    def fused(last: "NodeProto") -> "NodeProto | None":
        # From the end: joining the heads, weights times values, the guard against a wholly masked row, the softmax.
        mixing = source(last.output[0], "Reshape", "Transpose", "Reshape", "MatMul")
        masking = mixing and source(mixing.input[0], "Where", "IsNaN", "Softmax", "Add")
        scoring = masking and source(masking.input[0], "MatMul")
        if not (mixing and masking and scoring):
            return None
        splits = [source(name, "Mul", "Transpose", "Reshape") for name in scoring.input]
        splits.append(source(mixing.input[1], "Transpose", "Reshape"))
        if None in splits:
            return None
        query, key, value = (split.input[0] for split in splits if split)
        inputs = [query, key, value, "", "", masking.input[1]]
        return onnx.helper.make_node("MultiHeadAttention", inputs, last.output, domain="com.microsoft", num_heads=heads)

    nodes = _needed([fused(node) or node for node in model.graph.node], (output.name for output in model.graph.output))
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    return model.SerializeToString()


def _needed(nodes: Sequence["NodeProto"], outputs: Iterable[str]) -> list["NodeProto"]:
    wanted, kept = set(outputs), []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.output):
            wanted.update(node.input)
            kept.append(node)
    return kept[::-1]
