"""Which rows of a file are the very measurements of a stored input.

Equal readings alone do not prove that: a coarse converter or a failed instrument gives the same row day after day.
They count where chance cannot explain them: under the same ids, in the same order, or with many digits.
"""

import numpy as np
import polars as pl

from driftnose.arrays import Bools, Floats, Ints, in_blocks
from driftnose.methods.numerics import rank_within
from driftnose.project.storage.marks import ROUNDING, Marks

ABSENT = -1
RUN = 8  # changing rows in the same order, which prove that two logs overlap
CHANCE = 1e-3  # how likely an agreement may be by chance, and still count
_BLOCK = 4096


def pair_rows(X: Floats, ids: pl.Series, stored: Floats, stored_ids: pl.Series, *, by_id_alone: bool = False) -> Ints:
    """For each row of ``X`` its position in ``stored``, or ``ABSENT``.

    Examples
    --------
    >>> log = np.random.default_rng(0).normal(size=(6, 12))
    >>> pair_rows(log[2:], pl.Series([*"abcd"]), log[:4], pl.Series([*"abcd"])).tolist()
    [2, 3, -1, -1]
    """
    by_id = _by_id(X, ids, stored, stored_ids)
    if by_id_alone or _paired(by_id) == min(len(X), len(stored)):
        return by_id
    ours, theirs = _value_codes(X, stored)
    in_order = max(by_id, _by_order(X, stored, ours, theirs), key=_paired)
    if _paired(in_order) == min(len(X), len(stored)):
        return in_order
    return max(in_order, _by_value(X, stored, ours, theirs), key=_paired)


def _paired(positions: Ints) -> int:
    return int(np.count_nonzero(positions != ABSENT))


def _by_id(X: Floats, ids: pl.Series, stored: Floats, stored_ids: pl.Series) -> Ints:
    """The ids that both have, if every one of them has the same readings, as far as the file's digits go."""
    positions = _lookup(pl.DataFrame({"id": ids}), pl.DataFrame({"id": stored_ids}))
    rows, limit = np.flatnonzero(positions != ABSENT), 0.1 * stored[:: len(stored) // _BLOCK + 1].std(axis=0)
    for start in range(0, len(rows), _BLOCK):
        ours, theirs = X[rows[start : start + _BLOCK]], stored[positions[rows[start : start + _BLOCK]]]
        differing = ~_close(ours, theirs)
        ours, theirs = ours[differing], theirs[differing]
        if (np.abs(ours - theirs) > np.minimum(_last_digit(ours) * 0.5001, limit) + ROUNDING * np.abs(ours)).any():
            return np.full(len(X), ABSENT)
    return positions


def _by_order(X: Floats, stored: Floats, ours: Ints, theirs: Ints) -> Ints:
    """The rows in which two logs overlap. The stored one's last line may have been cut while it was written."""
    positions, runs = np.full(len(X), ABSENT), [_runs(codes) for codes in (ours, theirs)]
    partners = _lookup(runs[0], runs[1].with_columns(pl.when(pl.col("run").is_unique()).then("run")))
    offsets, votes = np.unique((partners - np.arange(len(partners)))[partners != ABSENT], return_counts=True)
    offset = int(offsets[votes.argmax()]) if len(votes) else 0
    rows = np.arange(max(0, -offset), min(len(X), len(stored) - offset))
    same = _same(X, rows, stored, rows + offset)
    if same[:-1].all() and np.count_nonzero(np.diff(ours[rows])) >= RUN:
        positions[rows[same]] = rows[same] + offset
    return positions


def _by_value(X: Floats, stored: Floats, ours: Ints, theirs: Ints) -> Ints:
    """Equal rows in any order, the first with the first, if that is more than chance."""
    frames = [pl.DataFrame({"code": codes, "turn": rank_within(codes)}) for codes in (ours, theirs)]
    positions, twins = _lookup(*frames), frames[1]["code"].is_duplicated().to_numpy()
    found = positions[positions != ABSENT]
    if len(found) == len(X):
        whole = len(X) == len(stored) and (ours != ours[0]).any()
        if whole or _beyond_chance(twins, len(X)):
            return positions
    elif len(found) == len(stored) and _beyond_chance(frames[0]["code"].is_duplicated().to_numpy(), len(stored)):
        return positions
    distinctive = stored[found[~twins[found]][:_BLOCK]]
    if np.ptp(distinctive, axis=1).any() and len(X) * len(stored) * _coincidence(stored) < CHANCE:
        return positions
    return np.full(len(X), ABSENT)


def _beyond_chance(twins: Bools, found: int) -> bool:
    """Whether so many rows would hardly all be found among some others, of which the ``twins`` recur by chance."""
    return bool(((twins.sum() + 1) / (len(twins) + 1)) ** found < CHANCE)


def _coincidence(X: Floats) -> float:
    """How likely two different measurements are to agree in every column. The root allows for correlation."""
    some = X[:: len(X) // _BLOCK + 1]
    steps = np.median(_last_digit(some[:64]), axis=0)
    shares = [(np.unique(column, return_counts=True)[1] - 1).sum() / len(some) for column in some.T]
    return float(np.sqrt(np.prod(np.clip(steps / (some.std(axis=0) + steps), np.square(shares), 1))))


def _value_codes(X: Floats, stored: Floats) -> tuple[Ints, Ints]:
    """A code for each row of both, which is the same where the readings are, or are but for rounding."""
    ours, theirs = in_blocks(_hashes, X, _BLOCK), in_blocks(_hashes, stored, _BLOCK)
    rows = np.flatnonzero(_lookup(pl.DataFrame({"code": ours}), pl.DataFrame({"code": theirs})) == ABSENT)
    marks = Marks.of(X[rows])
    partners, gaps = Marks.of(stored).nearest(marks.values)
    rows, partners = rows[marks.rows[gaps <= ROUNDING]], partners[gaps <= ROUNDING].astype(np.intp)
    same = _same(X, rows, stored, partners)
    ours[rows[same]] = theirs[partners[same]]
    return ours, theirs


def _hashes(X: Floats) -> Ints:
    bits = (X + 0.0).view(np.uint64)  # the sum turns -0 into 0
    odd = np.random.default_rng(0).integers(2**63, size=X.shape[1], dtype=np.uint64) * 2 + 1
    return ((bits ^ (bits >> 32)) @ odd).view(np.int64)


def _runs(codes: Ints) -> pl.DataFrame:
    """A hash of each row with those that follow it."""
    return pl.DataFrame({"code": codes}).select(
        run=pl.struct(pl.col("code").shift(-step).alias(str(step)) for step in range(RUN)).hash()
    )


def _lookup(keys: pl.DataFrame, among: pl.DataFrame) -> Ints:
    """For each row of ``keys``, the position of the first equal row of ``among``, or ``ABSENT``."""
    numbered = among.with_row_index().unique(among.columns, keep="first")
    found = keys.join(numbered, on=keys.columns, how="left", maintain_order="left")
    return found["index"].cast(pl.Int64).fill_null(ABSENT).to_numpy(writable=True)


def _close(a: Floats, b: Floats) -> Bools:
    same = (a == b).all(axis=1)
    same[~same] = (np.abs(a[~same] - b[~same]) <= ROUNDING * np.abs(b[~same])).all(axis=1)
    return np.asarray(same)


def _same(X: Floats, rows: Ints, stored: Floats, positions: Ints) -> Bools:
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(rows), _BLOCK))
    return np.concatenate([np.empty(0, bool), *(_close(X[rows[at]], stored[positions[at]]) for at in blocks)])


def _last_digit(values: Floats) -> Floats:
    """The worth of each number's last decimal digit, from 1 down to 1e-12."""
    worth = np.full(values.shape, 1e-12)
    for decimals in range(11, -1, -1):
        worth[values.round(decimals) == values] = 10.0**-decimals
    return worth
