"""A real DETR from the Hugging Face hub, against its own processor."""

import numpy as np
import pytest

import kcf

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")

NAME = "facebook/detr-resnet-50"


def test_gives_the_boxes_of_its_own_processor(data, tmp_path):
    image = next(kcf.Video(data("mot/TUD-Campus/video.mp4"))).image
    model = transformers.AutoModelForObjectDetection.from_pretrained(NAME).eval()
    processor = transformers.AutoImageProcessor.from_pretrained(NAME)
    inputs = processor(images=image[..., ::-1].copy(), do_resize=False, return_tensors="pt")
    with torch.no_grad():
        found = processor.post_process_object_detection(model(**inputs), 0.5, [image.shape[:2]])[0]
    boxes = found["boxes"].numpy().clip(0, [640, 480] * 2)
    expected = np.c_[boxes, found["scores"], found["labels"]][(-found["scores"]).argsort()]

    class Plain(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = model

        def forward(self, pixel_values, pixel_mask):
            outputs = self.model(pixel_values, pixel_mask)
            return outputs.logits, outputs.pred_boxes

    order = ["pixel_values", "pixel_mask"]
    names = {"input_names": order, "output_names": ["logits", "pred_boxes"]}
    torch.onnx.export(
        Plain().eval(), tuple(map(inputs.get, order)), tmp_path / "m.onnx", dynamo=False, **names
    )
    model.config.save_pretrained(tmp_path)
    for detector in (
        kcf.Detector(tmp_path / "m.onnx", names=tmp_path / "config.json", min_score=0.5),
        kcf.Detector(model, size=(640, 480), names=model.config.id2label, min_score=0.5),
    ):
        assert (detector.layout, detector.names[1]) == ("detr", "person")
        assert len(expected) > 3 and detector(image) == pytest.approx(expected, abs=0.05)
