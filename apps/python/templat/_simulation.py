"""A run as a Python object."""

import atexit
import importlib
import math
import operator
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import numpy as np

from ._arrays import DeviceArray, HostArray, host_array
from ._errors import InputError
from ._files import Array, PathLike
from ._keys import encoded, words_for
from ._progress import ProgressBar, has_viewer
from ._regridding import is_regridded
from ._run import Named
from ._session import Communicator, give_warning, model_word, new_session

if TYPE_CHECKING:
    from ._core import Session

_Self = TypeVar("_Self", bound="Simulation")
_Result = TypeVar("_Result")
_open_simulations: "weakref.WeakSet[Simulation]" = weakref.WeakSet()
_python_is_ending = threading.Event()
_interrupted_threads: list[threading.Thread] = []
_SECONDS_TO_UNWIND = 10


@atexit.register
def _close_all() -> None:
    """Completes their files while MPI is still running."""
    _python_is_ending.set()
    for simulation in list(_open_simulations):
        try:
            simulation.close()
        except InputError:  # A background thread is in the middle of an edit.
            pass
    for thread in list(_interrupted_threads):
        thread.join(_SECONDS_TO_UNWIND)  # Python would kill it inside the compiled part, which aborts the process.


class Simulation:
    """A run that Python can step, measure and change.

    ```python
    sim = templat.Simulation("lphi4", N=32, q=100, tMax=50)
    sim.advance(10)
    print(sim.a, sim.measure()["energies"]["E_tot"])
    ```

    Its steps have the bits of `templat run`, however they are cut into calls. It writes files only if `outputfile` is
    given. Under MPI, every rank makes every call, in the same order and with the same arguments; only the properties
    may be read on one rank alone. Bad input raises `InputError`, a run that fails raises `RunError`, and doubts about
    the results are given as `RunWarning`.

    Args:
        model: The name of a shipped model, the path of a model file, or the text of a model, which has several lines.
        comm: A communicator of mpi4py. By default all ranks share the lattice.
        keys: Keys whose names are not Python names, such as `{"friction.phi": 1}`.
        **more_keys: The keys of `templat run`, such as `N=64`, `initial_amplitudes=[1e18, 0]` or `input="run.in"`.
            Write `lambda_` for `lambda`.
    """

    def __init__(self, model: PathLike, *, comm: Communicator | None = None, keys: Mapping[str, object] | None = None,
                 **more_keys: object) -> None:
        words = words_for(keys, more_keys)
        self._open(comm, lambda session: session.start(model_word(session, model), words))

    @classmethod
    def resume(cls: type[_Self], checkpoint: PathLike, *, comm: Communicator | None = None,
               model: PathLike | None = None, keys: Mapping[str, object] | None = None, **more_keys: object) -> _Self:
        """Goes on from a checkpoint with the same bits, on any number of ranks, as `templat resume` does.

        The keys may change the schedule, as `tMax=200` does. It writes files only if `outputfile` is given, and
        continues those of the saved run if that is where they are. `model` gives the model's file or text again, and
        is needed only if the file has moved, or if the cache that kept the text is gone.
        """
        words = words_for(keys, more_keys)
        simulation = cls.__new__(cls)
        simulation._open(comm, lambda session: session.resume(
            encoded(checkpoint), words if model is None else [*words, b"modelFile=" + model_word(session, model)]))
        return simulation

    def _open(self, comm: Communicator | None, start: "Callable[[Session], None]") -> None:
        self._observers: list[Callable[[Simulation], object]] = []
        self._warnings: list[str] = []
        self._bar = ProgressBar(False)
        self._session = new_session(comm)
        self._call(start, self._session)
        self._facts = self._session.facts()
        self._may_move = is_regridded(self._facts.parameters)
        _open_simulations.add(self)

    def _follow_moves(self) -> None:
        """A move to another lattice changes the shape, dx and dt."""
        if self._may_move:
            self._facts = self._session.facts()

    def _call(self, function: Callable[..., _Result], *arguments: object) -> _Result:
        try:
            return function(*arguments)
        finally:
            self._give_warnings()

    def _give_warnings(self) -> None:
        lines = self._session.take_warnings()
        self._warnings += lines
        for line in lines:
            self._bar.clear()
            give_warning(line)

    @property
    def t(self) -> float:
        """The time, in program units."""
        return self._session.t

    @property
    def a(self) -> float:
        """The scale factor."""
        return self._session.a

    @property
    def dt(self) -> float:
        """The present time step."""
        return self._facts.dt

    @property
    def t_max(self) -> float:
        """The time at which the run ends. `set(tMax=...)` moves it."""
        return self._facts.t_max

    @property
    def parameters(self) -> Mapping[str, str]:
        """Every key with the value in force, as text."""
        return Named(self._facts.parameters)

    @property
    def units(self) -> Mapping[str, float]:
        """`alpha`, `f_star_GeV`, `omega_star_GeV`, `planck_mass_GeV`, `kIR` and the present `dx`."""
        return Named(self._facts.units)

    @property
    def warnings(self) -> list[str]:
        """All warnings that the run has given so far."""
        return list(self._warnings)

    @property
    def field_names(self) -> list[str]:
        """The names that `field` and `edit` take. For most fields NAME, they also take NAME_dot."""
        return self._facts.fields

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of sites along each axis of the whole lattice. A regridding changes it."""
        return tuple(self._facts.shape)

    @property
    def own_sites(self) -> tuple[slice, ...]:
        """This rank's part of the lattice: `whole[sim.own_sites]` has the shape of `sim.field(name)`."""
        return tuple(slice(first, first + count) for first, count in zip(self._facts.own_origin, self._facts.own_shape))

    def step(self, count: int = 1, *, progress: bool | None = None) -> bool:
        """Takes that many steps. It is otherwise the same as `advance`."""
        return self._advance(operator.index(count), None, progress)

    def advance(self, t: float | None = None, *, progress: bool | None = None) -> bool:
        """Steps to the time `t`, rounded to a whole step, or without one to `tMax`.

        Other Python threads run meanwhile. Ctrl-C stops it after a step and raises KeyboardInterrupt; the simulation
        can then be read, saved or advanced further.

        Args:
            t: It may not lie before the present time, or after `tMax`.
            progress: Whether a call that takes over half a second shows a bar. By default it does in a terminal or a
                notebook, on one rank.

        Returns:
            False if `stopWhen` or `maxWallTime` has stopped the run before that time. Without `t`, an end by
            `stopWhen` counts as reaching it.
        """
        return self._advance(None, None if t is None else float(t), progress)

    def _advance(self, steps: int | None, t: float | None, progress: bool | None) -> bool:
        if progress is None:
            is_alone = self._facts.own_shape == self._facts.shape
            progress = {"off": False, "bar": True}.get(self.parameters.get("progress", ""), is_alone and has_viewer())
        self._bar = bar = ProgressBar(progress and self._facts.rank == 0)

        def look(line: str) -> None:
            if _python_is_ending.is_set() and threading.current_thread().daemon:
                _interrupted_threads.append(threading.current_thread())
                raise SystemExit
            self._give_warnings()
            bar.show(line)

        def observe(position: int) -> None:
            self._follow_moves()
            with bar.giving_way():
                self._observers[position](self)

        try:
            return self._call(self._session.advance, steps, t, look, observe)
        finally:
            bar.end()
            self._follow_moves()

    def observe(self, observer: "Callable[[Simulation], object]", every: float | None = None) -> None:
        """Calls `observer(self)` at intervals of the time `every`, counted from the start of the run.

        The interval is rounded to whole steps, and is one step by default. The observer may do anything but step or
        close the simulation. An exception in it ends `advance` at once, before any other observer of that step, and
        passes through. Ranks that did not raise it get a RunError.
        """
        if not callable(observer):
            raise InputError(f"the observer {observer!r} is not a function. Give one that takes the simulation.")
        self._call(self._session.observe, len(self._observers), self.dt if every is None else float(every))
        self._observers.append(observer)

    def forget_observers(self) -> None:
        """Removes all observers."""
        self._call(self._session.forget_observers)
        # Those of the present step may still be due, so their positions stay taken.
        self._observers[:] = [lambda _: None] * len(self._observers)

    def set(self, keys: Mapping[str, object] | None = None, **more_keys: object) -> None:
        """Changes parameters of the equations, or `tMax`, as in `sim.set(q=50)`. The run goes on from the same state.

        The rate of a self-consistent expansion follows the change of the energy. A change that the state cannot take
        raises InputError and is not made: for example one that moves the units, or that makes `dt` unstable.
        """
        try:
            self._call(self._session.set, words_for(keys, more_keys))
        finally:
            self._facts = self._session.facts()

    def measure(self) -> Mapping[str, Mapping[str, Any]]:
        """The averages now, under the names of `templat.load(...).series`: `measure()["energies"]["E_tot"]`.

        Each is a float, except that `measure()["covariance"]["matrix"]` is an array.
        """
        found: Named[Named[Any]] = Named({name: Named(row) for name, row in self._call(self._session.measure).items()})
        if "covariance" in found and "cov_0_0" in (row := found["covariance"]):
            side = range(math.isqrt(len(row)))
            found["covariance"] = Named(matrix=np.array([[row[f"cov_{i}_{j}"] for j in side] for i in side]))
        return found

    def spectra(self) -> Mapping[str, Mapping[str, Array]]:
        """The spectra now, under the names of `templat.load(...).spectra`: `spectra()["scalar_1"]["phi"]`.

        Each also has `k`, `k_mean` and `multiplicity` for its bins. Series that a run takes together with its spectra,
        such as `energies_gws`, are here too, with one value in each column.

        After the last step of a run with `deltaN` or `curvature`, it also has what is measured only then. That includes
        the tables `pdf_zeta` and `bispectrum_zeta`, which have only their own columns. `spectra()["zeta"]` holds the
        columns of both the spectrum and the series of that name.
        """
        return Named({name: Named({column: np.array(values) for column, values in columns.items()})
                      for name, columns in self._call(self._session.spectra).items()})

    def field(self, name: str) -> HostArray | DeviceArray:
        """This rank's sites of a field, in program units, with no copy.

        The result is a read-only NumPy array, or on a GPU a `DeviceArray`, which must not be written either. It shows
        the field until the next step or edit. After that it holds the run's work space, with values of no stated time,
        so call `field` again, or keep a `host_copy`. Its memory stays valid even after the simulation is deleted.

        Args:
            name: One of `field_names`. NAME_dot is the derivative by program time, and pi_NAME the stored momentum.
                Those two are computed into a new array, which later steps do not change.
        """
        sites = self._call(self._session.field, name)
        return DeviceArray(sites, writable=False) if sites.is_on_device else host_array(sites, writable=False)

    def host_copy(self, name: str) -> HostArray:
        """This rank's sites of a field, as a new NumPy array."""
        return host_array(self._call(self._session.host_copy, name), writable=True)

    def gather(self, name: str, root: int = 0) -> HostArray | None:
        """The whole lattice of a field, as a new NumPy array on the rank `root`. The other ranks get None."""
        sites = self._call(self._session.gather, name, root)
        return host_array(sites, writable=True) if sites.address else None

    @contextmanager
    def edit(self, name: str, *, on_host: bool = False) -> Iterator[Any]:
        """Changes a field: `with sim.edit("chi") as chi: chi += 1e-3`.

        The block gets this rank's sites as a writable array. Change its elements, with `+=` or `chi[...] =`; a plain
        `chi =` would only give the name to another array. The values enter the run when the block ends. Ghosts, sums
        and the rate of a self-consistent expansion then follow. If the block raises on any rank, or leaves a value
        or an energy with which the run cannot go on, the field stays as it was.

        Args:
            name: As for `field`.
            on_host: On a GPU the array is one of CuPy, and stays on the device. With True it is one of NumPy there too.
        """
        sites = self._session.begin_edit(name, on_host)
        failure = ""
        values = None
        try:
            values = _cupy().asarray(DeviceArray(sites, True)) if sites.is_on_device else host_array(sites, True)
            yield values
        except BaseException as error:
            failure = f"{type(error).__name__}: {error}"
            raise
        finally:
            if isinstance(values, np.ndarray):
                values.flags.writeable = False  # A later change would not reach the run.
            self._call(self._session.end_edit, failure.encode(errors="replace"))

    def save(self, path: PathLike) -> None:
        """Writes a checkpoint for `resume`. It replaces `path` only once it is whole."""
        self._call(self._session.save, encoded(path))

    def close(self) -> None:
        """Completes the run's files, lets go of its output folder, and frees its memory. A `with` block does so too."""
        self._call(self._session.close)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be copied or pickled. Save it, and resume that checkpoint.")

    def __repr__(self) -> str:
        return (f"<Simulation of {self._facts.model} on {' x '.join(map(str, self.shape))} sites, at t = {self.t:g} of "
                f"{self.t_max:g}, a = {self.a:.6g}>")


def _cupy() -> Any:
    try:
        return importlib.import_module("cupy")
    except ModuleNotFoundError as error:
        raise ImportError("an edit on the GPU needs CuPy. Install it, or give on_host=True for NumPy.") from error
