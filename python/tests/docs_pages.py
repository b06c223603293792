"""Reads the code blocks, links and anchors of a Markdown page."""

import re
from dataclasses import dataclass, field
from pathlib import Path

RUN = ("c", "cpp", "python", "sh")
SHOWN = ("cmake", "ini", "json", "text", "yaml")
MARKERS = ("file", "needs", "prints")


@dataclass
class Block:
    page: Path
    line: int  # of the opening fence
    language: str
    markers: list[tuple[str, str]] = field(default_factory=list)
    code: str = ""

    def marked(self, kind: str) -> list[str]:
        return [value for marker, value in self.markers if marker == kind]


def blocks_of(page: Path) -> list[Block]:
    """Refuses an unknown fence and a stray marker, either of which might hide a test."""
    blocks, markers, is_open = [], [], False
    for number, line in enumerate(page.read_text().splitlines(), 1):
        if is_open:
            is_open = line != "```"
            blocks[-1].code += line + "\n" if is_open else ""
        elif re.match(r"[\s>]*(```|~~~)", line):
            if line.removeprefix("```") not in RUN + SHOWN:
                raise ValueError(f"{page}:{number}: a fence starts its line with {RUN + SHOWN}")
            blocks.append(Block(page, number, line.removeprefix("```"), markers))
            markers, is_open = [], True
        elif marker := re.fullmatch(rf"<!-- ({'|'.join(MARKERS)}): (.+) -->", line):
            markers.append(marker.groups())
        elif markers or line.startswith("<!--"):
            raise ValueError(f"{page}:{number}: a marker is one of {MARKERS}, right above a fence")
    if is_open:
        raise ValueError(f"{page}:{blocks[-1].line}: this fence is never closed")
    return blocks


def _prose(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def links_of(page: Path) -> list[str]:
    """Those within the repository."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", _prose(page)))
    return [target for target in targets if not re.match(r"\w+:", target)]


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them of the headings."""
    anchors: set[str] = set()
    for heading in re.findall(r"^#+ (.+)", _prose(page), re.M):
        text = re.sub(r"\]\(.*?\)", "", heading).lower()
        anchor = name = re.sub(r"[^\w\- ]", "", text).replace(" ", "-")
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{name}-{repeats}"
        anchors.add(anchor)
    return anchors
