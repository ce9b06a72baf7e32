"""What the plots share. They are SVG with real text, so the viewer's fonts show names in any script."""

import math
from dataclasses import dataclass, field
from typing import Any, Self

from driftnose.report.templating import templates
from driftnose.writing.files import StrPath, replacing

WIDTH = 860


@dataclass(frozen=True)
class Plot:
    """A picture that shows itself in a notebook.

    Attributes
    ----------
    svg : str
        A whole SVG document, which can also stand in HTML.
    description : str
        What it shows, in a sentence.
    """

    svg: str = field(repr=False)
    description: str

    @classmethod
    def drawn(cls, template: str, description: str, **context: Any) -> Self:
        """Fill a template that extends ``plot.svg``."""
        return cls(templates.get_template(f"plots/{template}").render(description=description, **context), description)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the picture as an ``.svg`` file. Unless ``force``, it replaces only driftnose's unchanged output."""
        with replacing(path, force=force, suffixes=(".svg",)) as draft:
            draft.write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg

    def __html__(self) -> str:
        return self.svg


@dataclass(frozen=True)
class Axis:
    """Maps the values from ``low`` to ``high`` onto the pixels from ``start`` to ``end``, and others onto its ends.

    Examples
    --------
    >>> axis = Axis(0, 23, 100, 330)
    >>> axis(2), axis(50), axis.ticks(5)
    (120.0, 330.0, [0, 5, 10, 15, 20])
    """

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self, most: int, least_step: float = 1) -> list[float]:
        """Round numbers that cut the axis into at most ``most`` steps."""
        least = max((self.high - self.low) / most, least_step)
        unit = 10 ** math.floor(math.log10(least))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
        return [n * step for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
