"""What a workbook's XML says beyond its values: merged cells, leading zeros, and how far a sheet reaches."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import fromstring
from zipfile import BadZipFile, ZipFile

from driftnose.readers.limits import check_limit

MAX_SHEET_CELLS = 20_000_000
_CELL = rb'<(?:\w+:)?c (?=[^>]*\br="([A-Z]+)(\d+)")'
_SMALL = 1_000_000  # bytes of XML that take no time to search


def sheet_parts(archive: ZipFile) -> dict[str, str]:
    """For each sheet's name, the file in the archive that holds it."""
    targets = {
        link.get("Id"): link.get("Target", "") for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    return {
        sheet.get("name", ""): posixpath.join("xl", targets[link]).lstrip("/")
        for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def check_reach(xml: bytes, name: str) -> None:
    """A sheet is read as one rectangle, so one far value can need a great deal of memory. A coloured blank does not."""
    corners = re.findall(rb'dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4096])
    if len(xml) < _SMALL or not corners or (_column(corners[0][0]) + 1) * int(corners[0][1]) > MAX_SHEET_CELLS:
        if re.search(rb'<(?:\w+:)?(?:c|row) (?:[^>]* )?r="(?![A-Z]{0,3}\d{1,7}")', xml):
            raise BadZipFile("a cell is in no place that a sheet has")
        corners = re.findall(_CELL + rb"[^>]*(?<!/)>(?!</)", xml) or [(b"A", b"1")]
    letters, row = max({letters for letters, _ in corners}, key=_column), max(int(row) for _, row in corners)
    what = f"cells in a sheet (it reaches {letters.decode()}{row})"
    check_limit(name, (_column(letters) + 1) * row, MAX_SHEET_CELLS, what)


def merged_down(xml: bytes) -> Iterator[tuple[int, int, int]]:
    """The column and the first and last row, from 0, of each merged cell that spans rows."""
    for letters, first, last in re.findall(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"', xml):
        if int(first) < int(last):
            yield _column(letters), int(first) - 1, int(last) - 1


def padded_numbers(archive: ZipFile, xml: bytes) -> Iterator[tuple[int, int, str]]:
    """The column, row and shown text of each whole number that has a format such as ``000`` or ``"S-"000``."""
    if "xl/styles.xml" not in archive.namelist():
        return
    styles = fromstring(archive.read("xl/styles.xml"))
    codes = {format.get("numFmtId"): format.get("formatCode", "") for format in styles.iterfind("{*}numFmts/*")}
    for style, cell_format in enumerate(styles.iterfind("{*}cellXfs/*")):
        if padded := re.fullmatch(r'((?:"[^"]*"|\\.|-)*)(00+)', codes.get(cell_format.get("numFmtId"), "")):
            prefix, digits = re.sub(r'["\\]', "", padded[1]), len(padded[2])
            cells = _CELL + rb'(?=[^>]*\bs="%d")(?![^>]*\bt="[^n])[^>]*>(?:<f[^<]*(?:</f>)?)?<v>(\d+)(?:\.0)?<' % style
            for letters, row, number in re.findall(cells, xml):
                yield _column(letters), int(row) - 1, prefix + number.decode().zfill(digits)


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1
