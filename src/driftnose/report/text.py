"""Names, times and changes, written for plots and tables."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from itertools import takewhile
from operator import eq

from rich.cells import cell_len, set_cell_size


def shorten(text: object, cells: int = 200) -> str:
    """A user's text for a plot: without the characters that XML forbids, and at most ``cells`` letters wide.

    Examples
    --------
    >>> shorten("acetaldehyde", 8), shorten("一氧化碳气体", 7), shorten("air", 8)
    ('acetald…', '一氧化…', 'air')
    """
    clean = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", str(text))
    return clean if cell_len(clean) <= cells else f"{set_cell_size(clean, cells - 1).rstrip()}…"


def abbreviations(names: Iterable[str], cells: int) -> dict[str, str]:
    """Each name, shortened. Those that would then read the same lose what they share, and keep what differs.

    Examples
    --------
    >>> list(abbreviations(["olive oil, first press, lot 1", "olive oil, first press, lot 2", "air"], 20).values())
    ['olive…lot 1', 'olive…lot 2', 'air']
    """
    alike: dict[str, list[str]] = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[shorten(name, cells)].append(name)
    found: dict[str, str] = {}
    for short, group in alike.items():
        if len(group) == 1 or max(map(cell_len, group)) <= cells:
            found |= dict.fromkeys(group, short)
            continue
        head = shorten(group[0], max(cells // 3 + 1, 2))
        room = max(cells - cell_len(head), 4)
        shared = sum(takewhile(bool, map(eq, min(group), max(group), strict=False)))
        start = next((i + 1 for i in range(max(shared - (room - 1) // 2, 0), shared) if group[0][i] == " "), shared)
        tails = abbreviations((name[max(start, 1) :] for name in group), room)
        found |= {name: head + tails[name[max(start, 1) :]] for name in group}
    return found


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
