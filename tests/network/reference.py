"""reference.py MODELS FOLDER: ONNX Runtime's answer for the crops in FOLDER, as raw floats.

It is the template's features, then the scores, then the distances, each with channels last.
"""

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


def with_any_size(path):
    """The files declare only the search crop's size."""
    model = onnx.load(path)
    del model.graph.value_info[:]
    for value in (*model.graph.input, *model.graph.output):
        for axis in (2, 3):
            value.type.tensor_type.shape.dim[axis].dim_param = f"{value.name}{axis}"
    return model.SerializeToString()


def read_crop(path, side):
    return np.fromfile(path, np.uint8).reshape(1, side, side, 3).transpose(0, 3, 1, 2).astype("f")


models, folder = map(Path, sys.argv[1:])
(template,) = run(
    with_any_size(models / "backbone.onnx"), input=read_crop(folder / "template", 127)
)
(search,) = run(models / "backbone.onnx", input=read_crop(folder / "search", 255))
logits, distances = run(models / "head.onnx", input1=template, input2=search)
scores = 1 / (1 + np.exp(logits[:, :1] - logits[:, 1:]))
parts = [part.transpose(0, 2, 3, 1).ravel() for part in (template, scores, distances)]
np.concatenate(parts).tofile(folder / "answer")
