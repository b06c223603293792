#!/usr/bin/env python3
"""Gives ids to all that DETR from the Hugging Face hub sees in a video, and draws them.

pip install torch transformers timm supervision
python examples/detect_and_track.py street.mp4 ids.mp4
"""

import argparse

import supervision as sv
import torch
from transformers import AutoModelForObjectDetection

import kcf


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("video")
    parser.add_argument("output", help="the annotated video")
    parser.add_argument(
        "--model", default="facebook/detr-resnet-50", help="on the hub, or a folder"
    )
    arguments = parser.parse_args()

    model = AutoModelForObjectDetection.from_pretrained(arguments.model)
    model.to("cuda" if torch.cuda.is_available() else "cpu")
    detector = kcf.Detector(model, layout="detr", names=model.config.id2label)
    boxes = sv.BoxAnnotator(color_lookup=sv.ColorLookup.TRACK)
    labels = sv.LabelAnnotator(color_lookup=sv.ColorLookup.TRACK)
    with kcf.VideoWriter(arguments.output) as writer:
        for picture, tracks in kcf.track(arguments.video, detector):
            found = tracks.to_supervision()
            texts = [f"{name} {i}" for name, i in zip(tracks.class_names, tracks.ids, strict=True)]
            labels.annotate(boxes.annotate(picture.image, found), found, texts)
            writer.write(picture)


if __name__ == "__main__":
    main()
