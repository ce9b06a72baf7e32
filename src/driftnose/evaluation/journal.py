"""Many trials, kept on disk as they finish, so that a run can resume."""

import json
import pickle
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import cloudpickle
import joblib

import driftnose
from driftnose.evaluation.outcome import Outcome
from driftnose.evaluation.trial import Trial, run_named
from driftnose.parallel import run_jobs
from driftnose.writing.files import StrPath

type NamedTrial = tuple[str, Trial]


class Journal:
    """A file for each method, with a line of JSON for each trial under a key that stands for all that went into it.

    A trial runs again if the data, a parameter, the code of driftnose or that of a user's method has changed.
    ``resumed`` counts those that did not have to.
    """

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self._records: dict[str, dict[str, Any]] = {}
        self._keys_by_file: dict[Path, set[str]] = defaultdict(set)
        self._used: set[str] = set()
        self.resumed = 0
        for file in self.folder.glob("*.jsonl"):
            for line in file.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a line cut short by an interruption: its trial runs again
                    self._records.update(entry := json.loads(line))
                    self._keys_by_file[file].update(entry)

    def run(self, trials: Sequence[NamedTrial], **where: Any) -> Iterator[tuple[int, Outcome]]:
        """Yield each trial's position and outcome: first those on disk, and then the others as they finish."""
        positions = defaultdict(list)
        for position, key in enumerate(_keys(trials)):
            positions[key].append(position)
        self._used.update(positions)
        waiting = [key for key in positions if key not in self._records]
        for key in [key for key in positions if key in self._records]:
            outcome = Outcome.from_record(self._records[key])
            self.resumed += len(positions[key])
            yield from ((position, outcome) for position in positions[key])
        for number, outcome in run_jobs(run_named, (trials[positions[key][0]] for key in waiting), **where):
            self._add(trials[positions[key := waiting[number]][0]][0], key, outcome)
            yield from ((position, outcome) for position in positions[key])

    def discard(self) -> None:
        """Delete the files that hold only trials of this run, and the folder if that empties it."""
        for file, keys in self._keys_by_file.items():
            if keys <= self._used:
                file.unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

    def _add(self, method: str, key: str, outcome: Outcome) -> None:
        self.folder.mkdir(exist_ok=True)
        path = self.folder / f"{quote(method, safe='')[:100]}.jsonl"
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps({key: outcome.to_record()}, default=str))
        self._keys_by_file[path].add(key)


def _keys(trials: Sequence[NamedTrial]) -> Iterator[str]:
    package = Path(driftnose.__file__).parent
    own_files = (file for part in ("evaluation", "methods", "recalibration") for file in (package / part).rglob("*.py"))
    code, digests = (_file_digest(own_files), version("numpy"), version("scikit-learn")), dict[int, str]()
    for name, trial in trials:
        if id(trial.method) not in digests:
            digests[id(trial.method)] = _method_digest(name, trial.method)
        for rows in (trial.reference, trial.batch):
            if id(rows) not in digests:
                digests[id(rows)] = joblib.hash([getattr(rows, part.name) for part in fields(rows)])
        yield joblib.hash(repr((code, name, [digests.get(id(value), value) for value in vars(trial).values()])))


def _method_digest(name: str, method: object) -> str:
    """A hash of the parameters and, for a user's method, of the module that is named, the one that defines the class,
    and all that ``load_method`` found in the current folder."""
    try:
        parameters = joblib.hash(method)
    except pickle.PicklingError, TypeError, AttributeError:
        return uuid4().hex  # what cannot be compared is never resumed
    if ":" not in name and type(method).__module__.startswith("driftnose."):
        return parameters
    named, local = name.partition(":")[0].removesuffix(".py"), cloudpickle.list_registry_pickle_by_value()
    modules = {named, type(method).__module__, *(key for key in sys.modules if key.partition(".")[0] in local)}
    return parameters + _file_digest(Path(getattr(sys.modules.get(key), "__file__", None) or "") for key in modules)


def _file_digest(files: Iterable[Path]) -> str:
    return str(joblib.hash([file.read_bytes() for file in sorted(files) if file.is_file()]))
