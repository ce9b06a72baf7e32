"""Part of a table as lines of CSV or JSON, for a stream.

Polars hands each write to its threads, which for a single row takes as long as the rest of a prediction.
"""

import re
from collections.abc import Callable
from json.encoder import encode_basestring

import polars as pl

from driftnose.writing.sheets import escape

_NOT_PLAIN = re.compile(r"""[,;"\t\r\n]|\0['\s]*[=+\-@＝＋－＠]""")


def csv_lines(table: pl.DataFrame, *, header: bool) -> str:
    """The lines that `driftnose.writing.sheets.write_sheet` would write.

    Examples
    --------
    >>> csv_lines(pl.DataFrame({"id": ["=a,b", None], "new": [True, False]}), header=True).splitlines()
    ['id,new', '"\\'=a,b",true', ',false']
    """
    rows = zip(*(_cells(column, _csv_texts, "") for column in table), strict=True)
    lines = [*([",".join(_csv_texts(table.columns))] if header else ()), *map(",".join, rows), ""]
    return "\n".join(lines)


def json_lines(table: pl.DataFrame) -> str:
    """An object for each row.

    Examples
    --------
    >>> json_lines(pl.DataFrame({"id": ["a"], "100%": [float("inf")]}))
    '{"id":"a","100%":null}\\n'
    """
    line = "{" + ",".join(f"{encode_basestring(name).replace('%', '%%')}:%s" for name in table.columns) + "}\n"
    columns = (_cells(column, lambda texts: [*map(encode_basestring, texts)], "null") for column in table)
    return "".join(line % row for row in zip(*columns, strict=True))


def _cells(column: pl.Series, of_texts: Callable[[list[str]], list[str]], null: str) -> list[str]:
    values = column.to_list()
    if column.dtype == pl.String:
        cells = of_texts([value or "" for value in values])
        return [cell if value else null for value, cell in zip(values, cells, strict=True)]
    special = {"None": null, "nan": null, "inf": null, "-inf": null, "True": "true", "False": "false"}
    return [special.get(cell, cell) for cell in map(repr, values)]


def _csv_texts(texts: list[str]) -> list[str]:
    if not _NOT_PLAIN.search("\0" + "\0".join(texts)):
        return texts
    escaped = pl.select(escape(pl.lit(pl.Series(texts)))).to_series()
    return [f'"{text.replace('"', '""')}"' if re.search('[,"\r\n]', text) else text for text in escaped]
