"""Many independent jobs, on this machine's cores or on a Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from itertools import chain, islice
from typing import Any

import cloudpickle
from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from driftnose.checks import check_count
from driftnose.errors import DriftnoseError, Remedy, import_extra

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


def run_jobs[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job], *, workers: int | None = None, scheduler: str | None = None
) -> Generator[tuple[int, Result]]:
    """Call ``function`` on each job, and yield the job's position and its result as each one finishes.

    A job carries all that it needs and the result carries all that it made, so workers need no files. A job may
    run twice if its worker dies. Jobs are drawn only as workers become free, and an exception in one ends the run.

    Parameters
    ----------
    workers : int, optional
        Local processes, by default one for each core. With 1, jobs run in this process. Each uses one thread.
    scheduler : str, optional
        The address of a running Dask scheduler, to use its workers instead.

    Examples
    --------
    >>> dict(run_jobs(abs, [-3, 4], workers=1))
    {0: 3, 1: 4}
    """
    processes = cpu_count() if workers is None else check_count(workers, "The number of workers", 1)
    parcels = (_pack((function, position, job)) for position, job in enumerate(jobs))
    if scheduler is not None:
        yield from _on_cluster(parcels, scheduler)
    elif processes > 1:
        yield from _in_processes(parcels, processes)
    else:
        with threadpool_limits(1):
            yield from enumerate(map(function, jobs))


def _pack(contents: object) -> bytes:
    """Pickled here, so that code registered to travel by value does so on either route, and no scheduler opens it."""
    try:
        return cloudpickle.dumps(contents)
    except (TypeError, pickle.PicklingError) as error:
        remedy = Remedy("workers", "Run the jobs in this process", ("1",))
        raise DriftnoseError(f"A job cannot be sent to a worker: {error}.", remedy) from error


def _run(parcel: bytes) -> tuple[int, Any]:
    function, position, job = pickle.loads(parcel)
    with threadpool_limits(1):  # threads change the order of sums, and so the last digits of a result
        return position, function(job)


def _in_processes(parcels: Iterator[bytes], processes: int) -> Iterator[tuple[int, Any]]:
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(processes, return_as="generator_unordered", batch_size=1)(map(delayed(_run), parcels))
    try:
        yield from chain(results)  # chain does not pass a close on
    except BrokenExecutor as error:
        raise DriftnoseError("A worker process died. If memory ran out, try fewer workers.") from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of unused results when the caller stops early
            results.close()


def _on_cluster(parcels: Iterator[bytes], address: str) -> Iterator[tuple[int, Any]]:
    """Not joblib's Dask backend, which scatters large arguments: those die with their worker, and the job is lost."""
    distributed, dask = import_extra("distributed", "dask"), import_extra("dask", "dask")
    try:
        distributed.comm.resolve_address(address)  # a Client that cannot parse its address hangs when it is dropped
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DriftnoseError(f"No Dask scheduler answers at {address}: {error}") from error

    def top_up() -> None:
        count = max(1, 2 * sum(client.nthreads().values()) - running.count())
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "2 GB"}):
            running.update([client.submit(_run, parcel, pure=False) for parcel in islice(parcels, count)])

    running = distributed.as_completed(loop=client.loop)
    try:
        top_up()  # before the wait, as a cluster may start its workers on demand
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise DriftnoseError(f"The Dask scheduler at {address} has no workers.") from error
        for future in running:
            top_up()
            yield future.result()
    except distributed.KilledWorker as error:
        raise DriftnoseError("A job brought down each Dask worker that tried it. Is there enough memory?") from error
    except distributed.client.FutureCancelledError as error:
        raise DriftnoseError(f"The connection to the Dask scheduler at {address} was lost.") from error
    finally:
        client.close()
