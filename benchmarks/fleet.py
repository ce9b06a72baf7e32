"""Fleets of simulated devices, aged from 0 to 36 months.

python benchmarks/fleet.py budget     # does a shared budget beat an equal split?
python benchmarks/fleet.py scale      # the cost of each step for 1,000 devices, against 100
"""

import argparse
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from driftnose.datasets import Simulator
from driftnose.fleet import Fleet
from driftnose.project import Project


def table(rows, **columns):
    readings = pl.DataFrame(rows.X.round(5), rows.feature_names, orient="row")
    ids = [f"S{number:04}" for number in range(len(rows))]
    return readings.with_columns(sample=pl.Series(ids), gas=pl.Series(rows.y), **columns)


def simulate(folder, devices, rows, seed):
    """Write reference.csv, field.csv and lab.csv, and give each device's true labels."""
    nose, ages = Simulator(seed=seed), np.random.default_rng(seed).uniform(0, 36, devices)
    field = pl.concat(
        table(nose.measure(rows, age, device=number), device=pl.lit(f"N{number:04}"))
        for number, age in enumerate(ages.tolist(), 1)
    )
    table(nose.measure(360)).write_csv(folder / "reference.csv")
    field.drop("gas").write_csv(folder / "field.csv")
    field["device", "sample", "gas"].write_csv(folder / "lab.csv")
    return {device: part["gas"] for (device,), part in field.group_by("device")}


def accuracy(project, truth):
    """Over the rows without an answer, in percent."""
    predicted = project.predict().table
    return 100 * (predicted["label"] == truth).filter(predicted["source"] == "model").mean()


def compare(folder, truths, rounds, workers):
    """Each device's accuracy after each round: with a shared budget, and with an equal split."""
    shared = Fleet.create(folder / "shared", folder / "reference.csv", "gas", "sample")
    shared.workers = workers
    shared.add(folder / "field.csv")
    equal = Fleet(shutil.copytree(shared.folder, folder / "equal")).devices
    equal = {name: Project(path) for name, path in equal.items()}
    for each in rounds:
        shared.ask(each * len(truths))
        shared.tell(folder / "lab.csv", only_open=True)
        for name, project in equal.items():
            project.tell({question.id: truths[name][question.row] for question in project.ask(each).questions})
        projects = {name: Project(path) for name, path in shared.devices.items()}
        yield [[accuracy(fleet[name], truths[name]) for name in projects] for fleet in (projects, equal)]


def budget(devices, rows, seeds, workers):
    print(f"{seeds} fleets of {devices} devices. Mean accuracy, and that of the worst tenth of the devices.")
    print("rounds        labels a device  shared  equal  difference ± s.e.  worst: shared  equal")
    for rounds in ([3], [5], [2, 2, 2, 2]):
        scores = []
        for seed in range(seeds):
            with TemporaryDirectory() as name:
                scores.append(list(compare(Path(name), simulate(Path(name), devices, rows, seed), rounds, workers)))
        for done, (shared, equal) in enumerate(np.transpose(scores, (1, 2, 0, 3)), 1):
            gain = (shared - equal).mean(axis=1)
            worst = [np.sort(side)[:, : max(devices // 10, 1)].mean() for side in (shared, equal)]
            plan = "+".join(map(str, rounds[:done]))
            print(
                f"{plan:<14}{sum(rounds[:done]):>15}{shared.mean():8.2f}{equal.mean():7.2f}"
                f"{gain.mean():+12.2f} ± {gain.std(ddof=1) / np.sqrt(seeds):.2f}{worst[0]:15.2f}{worst[1]:7.2f}",
                flush=True,
            )


def costs(devices, rows):
    """CPU seconds for each step, all in this process, and megabytes on disk."""
    with TemporaryDirectory() as name:
        folder, found = Path(name), {}
        simulate(folder, devices, rows, 0)
        fleet = Fleet.create(folder / "fleet", folder / "reference.csv", "gas", "sample")
        fleet.workers = 1
        steps = {
            "add": lambda: fleet.add(folder / "field.csv"),
            "status": fleet.status,
            "ask": lambda: fleet.ask(8 * devices, output=folder / "todo.csv"),
            "tell": lambda: fleet.tell(folder / "lab.csv", only_open=True),
            "predict": lambda: fleet.predict(output=folder / "labels.csv"),
        }
        for step, run in steps.items():
            start = time.process_time()
            if failures := run().failures:
                raise SystemExit(f"{step} failed: {next(iter(failures.items()))}")
            found[f"{step}, s"] = time.process_time() - start
        return found | {"projects, MB": sum(path.stat().st_size for path in fleet.devices.values()) / 1e6}


def scale(devices, rows):
    costs(2, rows)  # loads the libraries, which would otherwise flatter the ratio
    small, large = costs(devices // 10, rows), costs(devices, rows)
    print(f"{'devices':<14}{devices // 10:>8,}{devices:>8,}   ratio")
    for what in small:
        print(f"{what:<14}{small[what]:8.1f}{large[what]:8.1f}{large[what] / small[what]:8.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["budget", "scale"])
    parser.add_argument("--devices", type=int, help="30 for budget, 1000 for scale")
    parser.add_argument("--rows", type=int, default=200, help="in each device's batch")
    parser.add_argument("--seeds", type=int, default=5, help="fleets to compare, each of another design")
    parser.add_argument("--workers", type=int, help="for budget")
    options = parser.parse_args()
    if options.what == "budget":
        budget(options.devices or 30, options.rows, options.seeds, options.workers)
    else:
        scale(options.devices or 1000, options.rows)
