"""The exported header on an emulated Cortex-M4: against predict, and beside emlearn's forest and network.

    pip install ".[peers]"
    apt install gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm
    python benchmarks/device.py [header] [unknown] [emlearn] --data DIR

Batch 1 is the reference, and each later batch gets the 30 labels that driftnose asks for. emlearn's models learn from
the same answers: alone, or with the reference, which then weighs as much as the answers together. Its networks get
the scaler that a user would write by hand. Every figure comes from the compiled model, built with -Os.
"""

import argparse
import subprocess
import tempfile
import warnings
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from tables import print_table

from driftnose import Recalibration
from driftnose.datasets import load_uci
from driftnose.interop import to_header

HERE = Path(__file__).resolve().parent
GCC = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os"]
BOARD = ["--specs=rdimon.specs", "-Wl,--section-start=.vectors=0", HERE.parent / "tests/export/firmware/startup.c"]
QEMU = ["qemu-system-arm", "-M", "mps2-an386", "-nodefaults", "-display", "none", "-semihosting", "-icount", "shift=0"]
LABELS = 30
UNFAMILIAR = 256  # added to the label by the header's answer()
OURS = """
const char *name;
float confidence;
int answer(const float *readings)
{
    const nose_result result = nose_predict(readings);
    name = nose_classes[result.label];
    confidence = result.confidence;
    return result.label + 256 * result.unfamiliar;
}
"""


class Measured(NamedTuple):
    """``flash`` is the model's own code and data, and ``linked`` includes what it takes from the C library."""

    results: np.ndarray
    flash: int
    linked: int
    ram: int
    instructions: int


def measure(source, X, *options):
    """Compile C that defines answer(), and run it on each row."""
    with tempfile.TemporaryDirectory() as folder:

        def call(*words):
            return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=True).stdout

        def sizes(*libraries):
            only_answer = ["-nostdlib", "-Wl,--gc-sections,-e,answer,--unresolved-symbols=ignore-all"]
            call(*GCC, *only_answer, "model.o", *libraries, "-o", "alone")
            return map(int, call("arm-none-eabi-size", "alone").splitlines()[1].split()[:3])

        Path(folder, "model.c").write_text(source, encoding="utf-8")
        X.astype(np.float32).tofile(Path(folder, "rows.bin"))
        call(*GCC, *options, "-ffunction-sections", "-fdata-sections", "-c", "model.c")
        call(*GCC, *BOARD, f"-DFEATURES={X.shape[1]}", HERE / "device.c", "model.o", "-lm", "-o", "program")
        results, instructions, stack = np.array(call(*QEMU, "-kernel", "program").split(), int).reshape(-1, 3).T
        (text, data, bss), (linked, more, _) = sizes(), sizes("-lm", "-lc_nano", "-lgcc")
    return Measured(results, text + data, linked + more, int(stack.max()) + data + bss, round(instructions.mean()))


def recalibrated(old, new):
    run = Recalibration(old.X, old.y, new.X)
    run.tell(rows := run.ask(LABELS), new.y[rows])
    return run


@cache
def exported(number):
    run = recalibrated(BATCHES[0], BATCHES[number - 1])
    return run, measure(to_header(run) + OURS, BATCHES[number - 1].X)


def header():
    yield (
        "Batch",
        "Flash, B",
        "With libm, B",
        "RAM, B",
        "Instructions",
        "Labels equal, %",
        "Flagged, %",
        "By predict, %",
    )
    for number, batch in enumerate(BATCHES[1:], 2):
        run, device = exported(number)
        flags, codes = np.divmod(device.results, UNFAMILIAR)
        equal = f"{100 * np.mean(run.classes_[codes] == run.predict(batch.X)):.2f}"
        yield str(number), *device[1:], equal, 100 * flags.mean(), 100 * run.unfamiliar(batch.X).mean()


def unknown():
    """Each gas in turn is left out of the reference and the batch, and then measured."""
    yield "Batch", "Unknown gases flagged, %", "By predict, %", "Worst gas, points"
    for number, batch in enumerate(BATCHES[1:], 2):
        rates = []
        for gas in np.unique(batch.y):
            run = recalibrated(*(part.take(part.y != gas) for part in (BATCHES[0], batch)))
            X = batch.X[batch.y == gas]
            rates.append([np.mean(measure(to_header(run) + OURS, X).results >= UNFAMILIAR), run.unfamiliar(X).mean()])
        ours, full = 100 * np.array(rates).T
        yield str(number), ours.mean(), full.mean(), (ours - full).min()


def emlearn_model(estimator, X, y, weights, batch):
    import emlearn

    n, include = X.shape[1], f"-I{emlearn.includedir}"
    if isinstance(estimator, RandomForestClassifier):
        source = emlearn.convert(estimator.fit(X, y, weights), dtype="float").save(name="model", include_proba=False)
        return measure(f"{source}\nint answer(const float *x) {{ return model_predict(x, {n}); }}", batch, include)
    mean, scale = X.mean(axis=0), 1 / X.std(axis=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        source = emlearn.convert(estimator.fit((X - mean) * scale, y, weights)).save(name="model")
    source += f"""
        static const float mean[] = {{{", ".join(map(str, mean))}}}, scale[] = {{{", ".join(map(str, scale))}}};
        int answer(const float *readings)
        {{
            float x[{n}];
            for (int i = 0; i < {n}; i++)
                x[i] = (readings[i] - mean[i]) * scale[i];
            return eml_net_predict(&model, x, {n});
        }}"""
    return measure(source, batch, include)


def emlearn():
    """Means over the batches. The errors are on the rows that were not labelled."""
    peers = {
        "forest, 100 trees": RandomForestClassifier(random_state=0),
        "forest, 10 trees": RandomForestClassifier(10, random_state=0),
        "network, 100 units": MLPClassifier(random_state=0),
        "network, 16 units": MLPClassifier(16, random_state=0),
    }
    figures, old = {}, BATCHES[0]
    for number, new in enumerate(BATCHES[1:], 2):
        run, device = exported(number)
        told = list(run.answers)
        models = {"driftnose": (run.classes_, device)}
        weights = np.r_[np.full(len(old.y), LABELS / len(old.y)), np.ones(LABELS)]
        with_reference = np.vstack([old.X, new.X[told]]), np.r_[old.y, new.y[told]], weights / weights.mean()
        for name, estimator in peers.items():
            for kind, (X, y, w) in (("", with_reference), (", answers alone", (new.X[told], new.y[told], None))):
                models[f"emlearn {name}{kind}"] = np.unique(y), emlearn_model(estimator, X, y, w, new.X)
        for name, (classes, device) in models.items():
            errors = 100 * np.delete(classes[device.results % UNFAMILIAR] != new.y, told).mean()
            figures.setdefault(name, []).append([*device[1:], errors])
    yield "Model", "Flash, B", "With libm, B", "RAM, B", "Instructions", "Errors, %"
    for name, rows in figures.items():
        *costs, errors = np.mean(rows, axis=0).tolist()
        yield name, *map(round, costs), errors


if __name__ == "__main__":
    sections = {section.__name__: section for section in (header, unknown, emlearn)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", choices=sections)
    parser.add_argument("--data", required=True, help="the folder of batch1.dat to batch10.dat")
    arguments = parser.parse_args()
    BATCHES = load_uci(arguments.data)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):  # emlearn compiles in the working folder
        for name in arguments.sections or sections:
            print_table(sections[name]())
