"""CVAT's own library reads all that `kcf fill` writes. `scripts/test cvat` runs this."""

import datumaro
import test_fill


class Datumaro(test_fill.FillTest):
    def read_back(self):
        """The annotations, by frame."""
        dataset = datumaro.Dataset.import_from(str(self.root / "out.xml"), "cvat")
        labels = dataset.categories()[datumaro.AnnotationType.label]
        found = [(int(item.attributes["frame"]), a) for item in dataset for a in item.annotations]
        self.assertEqual(len(found), sum(map(len, self.tracks())))
        self.assertEqual(
            {labels[a.label].name for _, a in found}, {t.get("label") for t in self.tracks()}
        )
        return sorted(found, key=lambda pair: (pair[0], pair[1].attributes["track_id"]))

    def test_a_new_file(self):
        keyframes = self.row(1, 2) + self.row(12, 2) + self.row(3, 9) + self.row(7, 9)
        self.fill(keyframes)
        self.fill(keyframes, output="out.xml")
        found = [
            [frame + 1, a.attributes["track_id"] + 1, *a.get_bbox()]
            for frame, a in self.read_back()
            if not a.attributes["outside"]
        ]
        self.assert_follows(found, [row[:6] for row in self.written()], 0.02)

    def test_an_export_that_was_filled(self):
        self.fill(self.annotated_export(), output="out.xml")
        notes = [
            frame for frame, a in self.read_back() if a.attributes.get("note") == test_fill.HOSTILE
        ]
        self.assertEqual(notes, [0, 1, 2, 3])
