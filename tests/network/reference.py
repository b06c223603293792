"""reference.py MODELS FOLDER: ONNX Runtime's answer for the crops in FOLDER, as raw floats.

It is the template's features, then the scores, then the distances, each with channels last.
"""

import math
import sys
from pathlib import Path

try:
    import numpy as np
    import onnx
    import onnxruntime
except ImportError:
    sys.exit(77)


def run(model, **inputs):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options).run(None, inputs)


def with_grid(path, grid):
    """The files are written for the published search crop, whose features have 16 cells."""
    model = onnx.load(path)
    graph = model.graph
    del graph.value_info[:]
    for value in (*graph.input, *graph.output):
        for axis in (2, 3):
            value.type.tensor_type.shape.dim[axis].dim_param = f"{value.name}{axis}"
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    tensors |= {n.output[0]: n.attribute[0].t for n in graph.node if n.op_type == "Constant"}
    for name in {node.input[1] for node in graph.node if node.op_type == "Reshape"} & set(tensors):
        shape = onnx.numpy_helper.to_array(tensors[name]).copy()
        shape[2:][shape[2:] >= 15] += grid - 16
        tensors[name].CopyFrom(onnx.numpy_helper.from_array(shape, tensors[name].name))
    return model.SerializeToString()


def read_crop(path):
    pixels = np.fromfile(path, np.uint8)
    side = math.isqrt(pixels.size // 3)
    return pixels.reshape(1, side, side, 3).transpose(0, 3, 1, 2).astype("f")


models, folder = map(Path, sys.argv[1:])
backbone = with_grid(models / "backbone.onnx", 16)
(template,) = run(backbone, input=read_crop(folder / "template"))
(search,) = run(backbone, input=read_crop(folder / "search"))
head = with_grid(models / "head.onnx", search.shape[-1])
logits, distances = run(head, input1=template, input2=search)
scores = 1 / (1 + np.exp(logits[:, :1] - logits[:, 1:]))
parts = [part.transpose(0, 2, 3, 1).ravel() for part in (template, scores, distances)]
np.concatenate(parts).tofile(folder / "answer")
