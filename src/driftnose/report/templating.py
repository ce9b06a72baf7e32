"""The templates of the plots and the report. The page adds its own to them."""

import re
from datetime import datetime

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from rich.cells import cell_len, set_cell_size

from driftnose.messages import count, listing, percent

LOADER = ChoiceLoader([PackageLoader("driftnose.report", folder) for folder in ("templates", "static")])


def shorten(text: object, cells: int = 200) -> str:
    """A user's text for a plot: without the characters that XML forbids, and at most ``cells`` letters wide.

    Examples
    --------
    >>> shorten("acetaldehyde", 8), shorten("一氧化碳气体", 7), shorten("air", 8)
    ('acetald…', '一氧化…', 'air')
    """
    clean = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", str(text))
    return clean if cell_len(clean) <= cells else f"{set_cell_size(clean, cells - 1).rstrip()}…"


def moment(time: str) -> str:
    """One of a project's times, for reading."""
    return f"{datetime.fromisoformat(time):%Y-%m-%d %H:%M:%S}"


def signed(share: float) -> str:
    """A change in whole percent.

    Examples
    --------
    >>> signed(-0.314), signed(0.002), signed(1.5), signed(1e9)
    ('−31%', '0%', '+150%', '> +999%')
    """
    points = round(min(max(share, -10), 10) * 100)
    beyond = "> " if points > 999 else "< " if points < -999 else ""
    return f"{beyond}{min(max(points, -999), 999):+}%".replace("-", "−") if points else "0%"


templates = Environment(
    loader=LOADER,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(
    counted=count,
    listing=listing,
    moment=moment,
    number="{:,}".format,
    percent=percent,
    shorten=shorten,
    signed=signed,
)
