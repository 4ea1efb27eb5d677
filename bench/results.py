"""The benchmark's CSV, as the Python tools read and write it."""

from __future__ import annotations

import csv
import dataclasses
import math
import os
import re
import tempfile
from pathlib import Path

COLUMNS = "family,outer,length,inner,type,op,impl,microseconds,floor_fraction,correct".split(",")
RANDOM_FAMILY = re.compile(r"\w+ ([\dx]+) by ([\dx]+) from (\d+) over ([\d+]+)")


WORKLOAD_FAMILY = re.compile(r"\w+ (?:left|right) ([\dx]+) over ([\d+]+) of((?: [\dx]+@\d+)+)")


class ResultsError(Exception):
    """A file that is not the benchmark's CSV. The message names the cause."""


@dataclasses.dataclass(frozen=True)
class Layout:
    extents: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int
    axes: tuple[int, ...]

    @property
    def span(self) -> int:
        steps = zip(self.extents, self.strides, strict=True)
        return self.offset + sum((extent - 1) * stride for extent, stride in steps) + 1


def numbers_in(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.split("[x+]", text)))


@dataclasses.dataclass(frozen=True)
class Case:
    family: str
    outer: int
    length: int
    inner: int
    type: str
    op: str

    @property
    def elements(self) -> int:
        return self.outer * self.length * self.inner

    @property
    def element_bytes(self) -> int:
        return int(re.sub(r"\D", "", self.type) or 8) // 8

    @property
    def is_random(self) -> bool:
        return RANDOM_FAMILY.fullmatch(self.family) is not None

    @property
    def is_flat(self) -> bool:
        return self.elements == self.length and not self.is_random and not self.operands

    @property
    def operands(self) -> list[Layout]:
        """A workload's arrays, with offsets in bytes. Any other case has none."""
        spelled = WORKLOAD_FAMILY.fullmatch(self.family)
        if spelled is None:
            return []
        extents, axes = numbers_in(spelled[1]), numbers_in(spelled[2])
        arrays = (array.split("@") for array in spelled[3].split())
        return [Layout(extents, numbers_in(by), int(offset), axes) for by, offset in arrays]

    @property
    def layout(self) -> Layout:
        spelled = RANDOM_FAMILY.fullmatch(self.family)
        if spelled is None:
            strides = (self.length * self.inner, self.inner, 1)
            return Layout((self.outer, self.length, self.inner), strides, 0, (1,))
        extents, by, offset, axes = map(numbers_in, spelled.groups())
        return Layout(extents, by, offset[0], axes)


@dataclasses.dataclass(frozen=True)
class Row:
    case: Case
    impl: str
    microseconds: float
    floor_fraction: float
    correct: bool

    @property
    def floor(self) -> float:
        return self.microseconds * self.floor_fraction


def parse_row(fields: list[str]) -> Row:
    family, outer, length, inner, element, op, impl, microseconds, fraction, correct = fields
    case = Case(family, int(outer), int(length), int(inner), element, op)
    row = Row(case, impl, float(microseconds), float(fraction), int(correct) != 0)
    if min(case.outer, case.length, case.inner) < 1 or not 0 < row.microseconds < math.inf:
        raise ValueError("the extents and the time must be positive")
    return row


def read(path: Path) -> list[Row]:
    # A name keeps its bytes, whatever its encoding.
    with path.open(newline="", encoding="utf-8-sig", errors="surrogateescape") as file:
        lines = csv.reader(file)
        try:
            if next(lines, None) != COLUMNS:
                raise ValueError(f"expected what bench/run --csv writes: {','.join(COLUMNS)}")
            return [parse_row(fields) for fields in lines if any(fields)]
        except (ValueError, csv.Error) as error:
            raise ResultsError(f"{path}, line {max(lines.line_num, 1)}: {error}") from error


def line_of(row: Row) -> str:
    family, *rest = dataclasses.astuple(row.case)
    # A spreadsheet may split at semicolons or tabs, for which the csv module would not quote.
    if re.search(r'[,;\t\r\n"]', family):
        family = '"' + family.replace('"', '""') + '"'
    measured = [row.impl, f"{row.microseconds:.3f}", f"{row.floor_fraction:.4f}", int(row.correct)]
    return ",".join(map(str, [family, *rest, *measured]))


def replace(path: Path, rows: list[Row]) -> None:
    """The old file stays whole until the new one is."""
    target = path.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder) / target.name
        lines = [",".join(COLUMNS), *map(line_of, rows), ""]
        draft.write_text("\n".join(lines), encoding="utf-8", errors="surrogateescape")
        os.replace(draft, target)
