import shutil
import subprocess
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from driftnose import Recalibration
from driftnose.datasets import Simulator
from driftnose.interop.export.distillation import distil

FIRMWARE = Path(__file__).with_name("firmware")
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-Wshadow", "-Wconversion", "-Wdouble-promotion"]
M4 = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os", "-std=c99"]
COMPILERS = {
    "c": ["gcc", "-std=c99", "-O1", "-fsanitize=address,undefined,float-divide-by-zero", "-fno-sanitize-recover=all"],
    "c++": ["g++", "-std=c++11", "-O2", "-x", "c++", "-I", FIRMWARE],
    "m4": [*M4, "--specs=rdimon.specs", "-Wl,--section-start=.vectors=0", FIRMWARE / "startup.c"],
    "m4 object": [*M4, "-c", "-fstack-usage"],
}
QEMU = ["qemu-system-arm", "-M", "mps2-an386", "-nodefaults", "-display", "none", "-semihosting", "-kernel"]


class Workshop:
    """Builds and runs C programs in a folder."""

    def __init__(self, folder):
        self.folder = folder

    def call(self, *words):
        if "/" not in str(words[0]) and not shutil.which(words[0]):
            pytest.skip(f"{words[0]} is not installed")
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def build(self, source, target="c", **headers):
        """``source`` is the name of a file in firmware/, or C text."""
        for name, text in headers.items():
            (self.folder / f"{name}.h").write_text(text, encoding="utf-8")
        text = (FIRMWARE / source).read_text() if source.endswith(".c") else source
        (self.folder / "main.c").write_text(text, encoding="utf-8")
        self.call(*COMPILERS[target], *STRICT, "main.c", "-o", "program", "-lm")
        self.command = [*QEMU, "program"] if target == "m4" else [self.folder / "program"]
        return self

    def run(self, rows=()):
        np.asarray(rows, np.float32).tofile(self.folder / "rows.bin")
        return self.call(*self.command)

    def predict(self, header, X, target="c"):
        failures, *lines = self.build("predict.c", target, nose=header).run(X).splitlines()
        table = np.array([line.split() for line in lines], float)
        unfamiliar, codes, confidence = table[:, :3].T
        amounts = table[:, 3:].reshape(len(table), -1, 4).transpose(2, 0, 1)
        return SimpleNamespace(
            failures=int(failures), unfamiliar=unfamiliar > 0, codes=codes, confidence=confidence, amounts=amounts
        )


@pytest.fixture
def workshop(tmp_path):
    return Workshop(tmp_path)


@cache
def _fitted(kind):
    ambient, labelled = ["x15"] * ("humidity" in kind), kind != "amounts alone"
    shape = (16, 8) if kind == "wide" else (16 - len(ambient), 1)
    nose = Simulator(*shape, noise=0.01, hygrometer=bool(ambient))
    gases = nose.gas_names[: 6 if labelled else 1]
    parts = [nose.measure(1200 // len(gases), age, seed=seed) for seed, age in enumerate([0, 12, 12])]
    old, new, later = (part.take(np.isin(part.y, gases)) for part in parts)
    names, shift = [f"x{i}" for i in range(old.X.shape[1])], old.X.mean(axis=0) * (kind == "centred")
    old_X, new_X, later_X = (pd.DataFrame(part.X - shift, columns=names) for part in (old, new, later))

    def amounts(part):
        ppm = part.concentration
        return ppm if labelled else np.column_stack([ppm, np.log(ppm) - 5])

    known = amounts(old) if "amounts" in kind else None
    run = Recalibration(old_X, old.y if labelled else None, new_X, amounts=known, ambient=ambient)
    rows = run.ask(15)
    run.tell(rows, new.y[rows] if labelled else None, amounts=None if known is None else amounts(new)[rows])
    model, agreement = distil(run, "0a1b2c3d")
    X = later_X.to_numpy(np.float32)
    wild = np.vstack([X[:40] * np.random.default_rng(0).lognormal(0, 1, X[:40].shape), 0 * X[:1], -X[:2]])
    broken = X[:4].copy()
    broken[range(4), [0, -1, 0, -1]] = np.nan, np.inf, -1e30, 3e38
    seen = np.vstack([old_X, new_X])
    return SimpleNamespace(run=run, model=model, agreement=agreement, X=X, wild=wild, broken=broken, seen=seen)


@pytest.fixture(scope="session")
def fitted():
    """A recalibration of some kind and its compact model, with rows that neither has seen."""
    return _fitted


@pytest.fixture(params=["wide", "centred", "amounts + humidity", "amounts alone"])
def case(request):
    return _fitted(request.param)
