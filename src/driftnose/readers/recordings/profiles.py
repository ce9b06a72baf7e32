"""Files of heater cycles in one table. Only cycles of one heater profile and duty cycle can be compared."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from driftnose.errors import InputError, Remedy
from driftnose.messages import listing
from driftnose.readers.acquisition import Acquisition
from driftnose.readers.columns.names import cycle_steps, name_key


class ProfileCycles(NamedTuple):
    """The cycles that a file has of one profile."""

    file: str
    frame: pl.DataFrame
    acquisition: Acquisition

    @property
    def name(self) -> str:
        return self.acquisition.heater_profile or f"{len(self.acquisition.features)} steps"


def choose_profile(
    found: list[ProfileCycles], name: str, named: str | None, like: Acquisition | None, remarks: list[str]
) -> list[ProfileCycles]:
    """The cycles of the profile that is ``named``, or is the reference's, or has most cycles and is in every file."""
    choices, kept = _names(found), found
    remedy = Remedy("heater_profile", "Name the heater profile to read", choices)
    if named and not (
        kept := [part for part in found if name_key(named) in map(name_key, (part.name, part.name.split("/")[0]))]
    ):
        raise InputError(f"{name} has no heater profile {named!r}. It has {listing(choices)}.", remedy)
    if like and cycle_steps(like.features):
        if not (alike := [part for part in kept if not part.acquisition.differences(like)]):
            nearest = min(kept, key=lambda part: len(part.acquisition.differences(like)))
            nearest.acquisition.check_against(like, f"{name} ({nearest.name})")
        kept = alike
    profiles: list[list[ProfileCycles]] = []
    for part in kept:
        if same := next((parts for parts in profiles if not part.acquisition.differences(parts[0].acquisition)), None):
            same.append(part)
        else:
            profiles.append([part])
    if len(profiles) > 1:
        common = [parts for parts in profiles if {part.file for part in parts} == {part.file for part in kept}]
        if like or not common:  # a reference that does not say which is its own
            first, second = (parts[0] for parts in profiles[:2])
            raise InputError(
                f"{name} has cycles of different heater profiles, which cannot be compared. Taking {first.file} "
                f"({first.name}) as the reference, in {second.file} ({second.name}) "
                f"{second.acquisition.differences(first.acquisition)[0]}.",
                replace(remedy, choices=_names(kept)),
            )
        kept = max(common, key=lambda parts: sum(len(part.frame) for part in parts))
    if others := [other for other in choices if other not in _names(kept)]:
        remarks.append(
            f"The heater profile {kept[0].name} is read. Cycles of {listing(others)} cannot be compared with it."
        )
    if lost := sorted({part.file for part in found} - {part.file for part in kept}):
        remarks.append(f"Left out, as measured with another heater profile, duty cycle or board: {listing(lost)}.")
    return kept


def _names(parts: Iterable[ProfileCycles]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.name for part in parts))
