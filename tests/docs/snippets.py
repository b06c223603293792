"""Finds the examples in the README and the docs. As a program, writes the C++ ones as tests."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTED = ("cpp", "python")
UNTESTED = ("cmake", "ini", "json", "sh", "text")


@dataclass
class Snippet:
    page: Path
    line: int  # of the opening fence
    language: str
    code: str = ""

    @property
    def name(self):
        return re.sub(r"\W", "_", f"{self.page.stem}_line_{self.line}")


def blocks_of(page):
    """Refuses a fence of any unknown kind, which might hide an example from the tests."""
    block = None
    for number, line in enumerate(page.read_text().splitlines(), 1):
        if not re.match(r"[\s>]*(```|~~~)", line):
            if block:
                block.code += line + "\n"
        elif block and line == "```":
            yield block
            block = None
        elif not block and line.removeprefix("```") in TESTED + UNTESTED:
            block = Snippet(page, number, line.removeprefix("```"))
        else:
            kinds = ", ".join(TESTED + UNTESTED)
            raise ValueError(f"{page}:{number}: a fence starts its line and is one of {kinds}")
    if block:
        raise ValueError(f"{page}:{block.line}: this fence is never closed")


def find(language):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    found = [block for page in pages for block in blocks_of(page) if block.language == language]
    if not found:
        raise ValueError(f"the docs have no example in {language}")
    return found


def as_test(snippet):
    """The test's includes and its body. Errors point into the page."""
    include = re.compile(r"^#include .*", re.MULTILINE)
    shows_results = "true" if re.search(r"\buse\(", snippet.code) else "false"
    return "".join(line + "\n" for line in include.findall(snippet.code)) + (
        f"TEST_F(Docs, {snippet.name}) {{\n"
        f"{'KCF_NEEDS_DETECTOR();' if '.onnx' in snippet.code else ''}\n"
        f"expect_results({shows_results});\n"
        f'#line {snippet.line + 1} "{snippet.page.relative_to(ROOT)}"\n'
        f"{include.sub('', snippet.code)}}}\n"
    )


if __name__ == "__main__":
    output, tests = Path(sys.argv[1]), "".join(map(as_test, find("cpp")))
    if not output.exists() or output.read_text() != tests:  # so that new prose compiles nothing
        output.write_text(tests)
