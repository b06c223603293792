#!/usr/bin/env python3
"""Gives ids to all that a detector from the Hugging Face hub sees in a video, and draws them.

pip install torch torchvision transformers timm supervision
python examples/detect_and_track.py street.mp4 ids.mp4 --every 5

The detector runs on every Nth frame, and kcf carries the tracks in between.
"""

import argparse
from typing import Any

import supervision as sv
import torch
from transformers import AutoImageProcessor, AutoModelForObjectDetection

import kcf


class Detector:
    """`name` is a model on the hub, or a folder that holds one."""

    def __init__(self, name: str) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.processor = AutoImageProcessor.from_pretrained(name)
        self.model = AutoModelForObjectDetection.from_pretrained(name).to(self.device)

    def __call__(self, bgr: Any) -> Any:
        """Rows of x1, y1, x2, y2, score and class. The weak ones help the tracker too."""
        inputs = self.processor(images=bgr[..., ::-1].copy(), return_tensors="pt").to(self.device)
        with torch.inference_mode():
            outputs = self.model(**inputs)
        found = self.processor.post_process_object_detection(outputs, 0.1, [bgr.shape[:2]])[0]
        return torch.column_stack([found["boxes"], found["scores"], found["labels"]])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("video")
    parser.add_argument("output", help="the annotated video")
    parser.add_argument("--model", default="facebook/detr-resnet-50")
    parser.add_argument("--every", type=int, default=5, help="detect on every Nth frame")
    arguments = parser.parse_args()

    detect = Detector(arguments.model)
    names = detect.model.config.id2label
    tracker = kcf.mot.Tracker(backend="automatic")
    boxes = sv.BoxAnnotator(color_lookup=sv.ColorLookup.TRACK)
    labels = sv.LabelAnnotator(color_lookup=sv.ColorLookup.TRACK)
    with sv.VideoSink(arguments.output, sv.VideoInfo.from_video_path(arguments.video)) as sink:
        for index, frame in enumerate(sv.get_video_frames_generator(arguments.video)):
            tracks = tracker.update(frame, detect(frame) if index % arguments.every == 0 else None)
            texts = [f"{names[c]} {i}" for c, i in zip(tracks.class_ids, tracks.ids, strict=True)]
            sink.write_frame(labels.annotate(boxes.annotate(frame, tracks), tracks, texts))


if __name__ == "__main__":
    main()
