"""Runs functions on chosen workers, and notices when one is lost."""

import asyncio
import operator
import pickle
import shutil
import traceback
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from distributed import Client, Future, KilledWorker, get_worker

from evalreport import __version__
from evalreport.cluster.pickling import pickled
from evalreport.errors import ConfigError, EvalreportError, OutputError, Problem

Result = TypeVar("Result")
Pending: TypeAlias = "Future[Any]"

_SECONDS_BETWEEN_LOOKS = 1
_SECONDS_FOR_A_WORKER = 30
_LOST = Problem(
    "a worker of the cluster stopped or cannot be reached, so its part of the data is lost. Nothing was recorded",
    remedy="Run again. If it ran out of memory, set a smaller DASK_EVALREPORT__PART_SIZE, such as 64MB.",
)


@dataclass(frozen=True)
class Lane:
    """One thread of one worker. It keeps its parts on that worker's disk, and goes through them in turn."""

    worker: str
    folder: str
    unwanted: deque[str] = field(default_factory=deque)  # subfolders, which its next task removes


class Workers:
    def __init__(self, client: Client) -> None:
        self._client, self._names = client, count()
        try:
            client.wait_for_workers(1, _SECONDS_FOR_A_WORKER)
        except TimeoutError:
            problem = Problem("the cluster has no workers", "--cluster", "Start some with `dask worker`.")
            raise ConfigError(problem) from None
        threads = sorted(client.nthreads().items())
        run = f"evalreport-{uuid.uuid4().hex}"
        addresses = [address for address, number in threads for _ in range(number)]
        self.lanes = [Lane(address, f"{run}-{position}") for position, address in enumerate(addresses)]
        self._require_same_version()
        client.run(_make, {lane.folder: lane.worker for lane in self.lanes}, workers=list(dict(threads)))

    def new_name(self) -> str:
        return str(next(self._names))

    def discard(self, name: str) -> None:
        for lane in self.lanes:
            lane.unwanted.append(name)

    def run(self, tasks: Mapping[int, Callable[[Path], Result]]) -> Iterator[Result]:
        """Each task is given the folder of the lane that its key names."""
        return self.results([self.submit(lane, task) for lane, task in tasks.items()])

    def submit(self, lane: int, task: Callable[..., Any], *inputs: Pending) -> Pending:
        return self._pinned(lane, self._job(lane, task), *inputs)

    def submit_for_several(self, lane: int, task: Callable[[Path], Sequence[Any]], results: int) -> list[Pending]:
        """For a task with several results, each of which Dask can then move alone."""
        together = self._pinned(lane, self._job(lane, task).for_several, results)
        return [self._pinned(lane, operator.getitem, together, position) for position in range(results)]

    def results(self, futures: Sequence[Pending]) -> Iterator[Any]:
        """Raises what the first task to fail raised, once all have ended."""
        for packed in self._gathered(futures):
            yield unpacked(packed)

    def clear(self) -> None:
        """Removes the copies of the data from the workers that are left."""
        folders = [lane.folder for lane in self.lanes]
        with suppress(OSError, RuntimeError):
            self._client.run(_remove, folders, on_error="ignore")

    def _job(self, lane: int, task: Callable[..., Any]) -> "_Job":
        own = self.lanes[lane]
        unwanted = []
        with suppress(IndexError):  # another thread may be taking them too
            while True:
                unwanted.append(own.unwanted.popleft())
        return _Job(own.folder, unwanted, pickled(task), np.geterr())

    def _pinned(self, lane: int, function: Callable[..., Any], *arguments: Any) -> Pending:
        worker = self.lanes[lane].worker
        return self._client.submit(function, *arguments, key=f"evalreport-{uuid.uuid4().hex}", workers=[worker])

    def _gathered(self, futures: Sequence[Pending]) -> list[bytes]:
        """Dask would wait for ever for a task, or a result, whose worker is gone."""

        async def gather() -> list[bytes]:
            return await asyncio.gather(*futures)  # the client's own logs a fault when it is cancelled

        loop: Any = self._client.loop
        gathering = asyncio.run_coroutine_threadsafe(gather(), loop.asyncio_loop)
        try:
            while not wait([gathering], _SECONDS_BETWEEN_LOOKS).done:
                if not {lane.worker for lane in self.lanes} <= set(self._client.nthreads()):
                    raise OutputError(_LOST)
            return gathering.result()
        except (OSError, CancelledError, KilledWorker):
            raise OutputError(_LOST) from None
        finally:
            gathering.cancel()

    def _require_same_version(self) -> None:
        def version() -> str:
            from importlib import import_module

            return str(import_module("evalreport").__version__)

        for address, found in self._client.run(version, on_error="return").items():
            if found != __version__:
                has = f"evalreport {found}" if isinstance(found, str) else "no evalreport"
                remedy = f"Install evalreport {__version__}, with the extra `dask`, on every worker."
                raise ConfigError(Problem(f"the worker {address} has {has}", "--cluster", remedy))


@dataclass(frozen=True)
class _Job:
    folder: str
    unwanted: Sequence[str]
    task: bytes
    on_floating_point_errors: Mapping[str, Any]

    def __call__(self, *inputs: Any) -> bytes:
        return pickled(self._result(*inputs))

    def for_several(self, results: int) -> list[bytes]:
        found = self._result()
        return list(map(pickled, results * [found] if isinstance(found, Failure) else found))

    def _result(self, *inputs: Any) -> Any:
        """An error is a result too, since Dask would log it as a fault."""
        try:
            folder = Path(get_worker().local_directory, self.folder)
            if not folder.is_dir():  # as when a worker was started again at the same address
                raise OutputError(_LOST)
            for name in self.unwanted:
                shutil.rmtree(folder / name, ignore_errors=True)
            with np.errstate(**self.on_floating_point_errors):
                return pickle.loads(self.task)(folder, *inputs)
        except Exception as error:
            return Failure.of(error)


@dataclass(frozen=True)
class Failure:
    error: BaseException

    @classmethod
    def of(cls, error: Exception) -> "Failure":
        if isinstance(error, OSError):
            remedy = "Free some space, or name another disk in DASK_TEMPORARY_DIRECTORY."
            return cls(OutputError(Problem(f"a worker cannot keep its parts on disk: {error}", remedy=remedy)))
        if isinstance(error, MemoryError):
            remedy = "Set a smaller DASK_EVALREPORT__PART_SIZE, such as 64MB."
            return cls(OutputError(Problem("a worker has too little memory. Nothing was recorded", remedy=remedy)))
        if not isinstance(error, EvalreportError):
            error.add_note("On a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        return cls(error.with_traceback(None))


def unpacked(packed: bytes) -> Any:
    result = pickle.loads(packed)
    if isinstance(result, Failure):
        raise result.error
    return result


def _make(worker_of_folder: Mapping[str, str], dask_worker: Any) -> None:
    for folder, worker in worker_of_folder.items():
        if worker == dask_worker.address:
            Path(dask_worker.local_directory, folder).mkdir(mode=0o700)


def _remove(folders: Sequence[str], dask_worker: Any) -> None:
    for folder in folders:
        shutil.rmtree(Path(dask_worker.local_directory, folder), ignore_errors=True)
