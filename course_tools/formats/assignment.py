"""A released assignment, as ``autograder/assignment.json`` describes it."""

import json
import re
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Literal

from course_tools.formats.storage import read_versioned, write_whole

MANIFEST = "assignment.json"
FORMAT = 2  #: Format 1 lacks some fields, and their defaults say what it meant.
SECONDS, MEGABYTES = 10.0, 1000
#: A Gradescope zip keeps a copy of each among the assignment's files.
PACKAGES = ("lecture_lib", "course_tools")
#: Opens a question's Markdown cells in the student copy, so that the grader can place an answer.
LABEL = "<!-- Question {}: keep this line. -->"
LABELLED = re.compile(LABEL.replace(".", r"\.").format(r"([\w.-]+)"))
PLACEHOLDER = "_Type your answer here, replacing this text._"
#: The key in a handout cell's metadata that holds its role, and the checksum of its text.
STAMP = "lecture_lib"

Role = Literal["setup", "stub", "skip", "other"]

WHEEL_NAME = re.compile(r"lecture_lib-[\w.]+-py3-none-any\.whl")
#: The cells on installation that ``release`` adds to every handout, by the checksum of their text
#: without the wheel's name. A submission may come from another version than the manifest does.
INSTALLATION_CELLS: dict[str, Role] = {
    "11c3a66d2fefd7f5": "other",  # the instructions
    "53a2905994b6b8fe": "skip",  # the install cell of 0.1.0
    "e8ced20e617e2d2d": "skip",  # the install cell from 0.2.0 on
}


@dataclass
class Question:
    name: str
    points: float = 0
    written: bool = False  #: Marked by a person.
    prompt: str = ""
    solution: str = ""  #: The model answer and rubric of a written question.
    cases: list[float] = field(default_factory=list)  #: The points of each test case.
    all_or_nothing: bool = False
    may_use_library: bool = False  #: True when the master's own solution does.
    formerly: list[str] = field(default_factory=list)  #: Its names in earlier releases.


@dataclass
class HandoutCell:
    """A cell of the student copy.

    When grading, ``setup`` cells run first even if they were deleted, ``stub`` cells count as
    unanswered, ``skip`` cells never run, and ``other`` cells run where the student left them.
    """

    source: str
    role: Role
    question: str


def checksum(source: str) -> str:
    """Of a cell's text, without the blank lines, line endings and spaces that editors change."""
    lines = source.replace("\N{NO-BREAK SPACE}", " ").splitlines()
    text = "\n".join(line.rstrip() for line in lines if line.strip())
    return sha256(text.encode()).hexdigest()[:16]


def get_installation_role(source: str) -> Role | None:
    """Return the role of an unedited installation cell from any version, and otherwise None."""
    return INSTALLATION_CELLS.get(checksum(WHEEL_NAME.sub("", source)))


@dataclass
class Assignment:
    folder: Path  #: Where the manifest is, beside tests/ and files/.
    name: str
    title: str
    questions: list[Question]
    cells: list[HandoutCell]
    #: Cells that only earlier releases had. Their text is not kept, since it may have leaked.
    earlier: dict[str, tuple[Role, str]] = field(default_factory=dict)
    before_each_cell: str = ""  #: Code that seeds, as the master's settings ask.
    seconds: float = SECONDS
    megabytes: int = MEGABYTES

    def tests(self, question: str) -> str:
        """The text of a question's test file."""
        return (self.folder / "tests" / f"{question}.py").read_text("utf-8")

    def given(self) -> dict[str, tuple[Role, str]]:
        """The role and the question of each cell of any release, by its checksum."""
        now = {checksum(cell.source): (cell.role, cell.question) for cell in self.cells}
        return self.earlier | now

    def names(self) -> dict[str, str]:
        """Every name that a question has had, and its name now."""
        return {old: each.name for each in self.questions for old in [*each.formerly, each.name]}

    def fingerprint(self) -> str:
        """Changes whenever a submission's marks might."""
        paths = [self.folder / MANIFEST, *self.folder.glob("tests/*.py")]
        paths += [path for path in self.folder.glob("files/**/*") if path.is_file()]
        digest = sha256()
        for path in sorted(paths):
            digest.update(bytes(path.relative_to(self.folder)) + sha256(path.read_bytes()).digest())
        return digest.hexdigest()

    def manifest(self) -> str:
        fields = {"format": FORMAT, **asdict(self)}
        del fields["folder"]
        return json.dumps(fields, indent=1, ensure_ascii=False)

    def save(self) -> None:
        write_whole(self.folder / MANIFEST, self.manifest())

    @classmethod
    def load(cls, folder: Path) -> "Assignment":
        if not (folder / MANIFEST).is_file():
            raise ValueError(
                f"{folder / MANIFEST} does not exist. Give the folder that "
                "'lecture-lib release' wrote, which holds student/ and autograder/."
            )
        fields = read_versioned(folder / MANIFEST, FORMAT)
        fields["questions"] = [Question(**each) for each in fields["questions"]]
        fields["cells"] = [HandoutCell(**each) for each in fields["cells"]]
        return cls(folder.resolve(), **fields)
