"""A detector in ONNX for tests. It finds the box around all that is nearly pure red."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

NAMES = {0: "person", 1: "=red, 'square'"}
SIDE = 320


def write(path, batch="batch", half=False, metadata=True, found_class=0):
    """In the layout of Ultralytics, with the box in the first of its cells."""
    cells = sum((SIDE // stride) ** 2 for stride in (8, 16, 32))
    first = np.float32(np.arange(cells) == 0)
    constants = {
        "redness": np.float32([1, -1, -1]).reshape(1, 3, 1, 1),
        "least": np.float32(0.8),
        "rising": np.arange(1, SIDE + 1, dtype=np.float32),
        "falling": np.arange(SIDE, 0, -1, dtype=np.float32),
        "side": np.float32(SIDE),
        "half": np.float32(0.5),
        "scores": np.float32(np.arange(2) == found_class).reshape(1, 2, 1) * 0.9,
        "first": first,
    }
    node = helper.make_node
    nodes = [
        node("Cast", ["images"], ["single"], to=TensorProto.FLOAT),
        node("Conv", ["single", "redness"], ["red"]),
        node("Greater", ["red", "least"], ["is_red"]),
        node("Cast", ["is_red"], ["mask"], to=TensorProto.FLOAT),
    ]
    for name, other in (("x", 2), ("y", 3)):
        nodes += [
            node("ReduceMax", ["mask"], [name], axes=[other], keepdims=0),
            node("Mul", [name, "rising"], [f"{name}_rising"]),
            node("Mul", [name, "falling"], [f"{name}_falling"]),
            node("ReduceMax", [f"{name}_rising"], [f"{name}2"], axes=[2]),
            node("ReduceMax", [f"{name}_falling"], [f"{name}_rest"], axes=[2]),
            node("Sub", ["side", f"{name}_rest"], [f"{name}1"]),
            node("Add", [f"{name}1", f"{name}2"], [f"{name}_sum"]),
            node("Mul", [f"{name}_sum", "half"], [f"{name}_centre"]),
            node("Sub", [f"{name}2", f"{name}1"], [f"{name}_size"]),
        ]
    element = TensorProto.FLOAT16 if half else TensorProto.FLOAT
    nodes += [
        node("ReduceMax", ["x"], ["any"], axes=[2]),
        node("Mul", ["any", "scores"], ["classes"]),
        node("Concat", ["x_centre", "y_centre", "x_size", "y_size", "classes"], ["row"], axis=1),
        node("Mul", ["row", "first"], ["table"]),
        node("Cast", ["table"], ["output0"], to=element),
    ]
    graph = helper.make_graph(
        nodes,
        "red",
        [helper.make_tensor_value_info("images", element, [batch, 3, SIDE, SIDE])],
        [helper.make_tensor_value_info("output0", element, [batch, 6, cells])],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    if metadata:
        helper.set_model_props(
            model, {"names": str(NAMES), "task": "detect", "imgsz": str([SIDE, SIDE])}
        )
    onnx.save(model, path)
    return path
