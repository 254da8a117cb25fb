"""The driver: starts from cheap bounds, and has an engine close them for as long as the limits allow."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypedDict, Unpack

from dimcalc.certificates.documents import Claim, Proof, Witness
from dimcalc.classes.base import AnyClass
from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.convert import as_class
from dimcalc.classes.formula import FormulaClass
from dimcalc.classes.states import MAX_BUDGET
from dimcalc.dimensions.dimension import Bounds, Dimension
from dimcalc.dimensions.result import Interrupted, Result, Value
from dimcalc.engines.base import Engine
from dimcalc.engines.choice import choose, open_engine
from dimcalc.engines.limits import Limits
from dimcalc.errors import Stopped, whole_number


class Options(TypedDict, total=False):
    """The keywords that every dimension's function takes."""

    max_depth: int | None
    """Stop on proving that the dimension is at least this."""
    engine: str
    """"auto", "search", "sat" or "cpsat"."""
    timeout: float | None
    """Seconds."""
    threads: int | None
    """All cores unless given."""
    memory: int | str | None
    """Bytes, or text such as "256M"."""
    dual: bool
    """Measure the class with points and concepts swapped."""
    progress: Callable[[Value, Value], None] | None
    """Called with the lower and upper bound as they close."""
    announce: Callable[[str], None] | None
    """Called with a sentence before a one-time wait, such as compiling."""


# A witness is cheap while the engine's memo lives, but a list of results must not hold a memo each.
# So each thread keeps only its latest engine alive, and an older result opens a new one.
_latest = threading.local()


def solve(
    kind: type[Dimension],
    source: Any,
    k: int = 0,
    known: tuple[Value | None, Value | None] = (None, None),
    parameters: dict[str, Any] | None = None,
    **options: Unpack[Options],
) -> Result:
    """Measures one dimension of a class. `known` holds bounds proved elsewhere; `parameters` go to `kind`.

    Raises Stopped only if a limit is reached while a formula's concepts are listed, as no bound is proved by then.
    """
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"{kind.name} has no option {min(unknown)!r}")
    k = whole_number("k", k, most=MAX_BUDGET)
    if (max_depth := options.get("max_depth")) is not None:
        max_depth = whole_number("max_depth", max_depth)
    dual, requested = bool(options.get("dual")), options.get("engine", "auto")
    given = as_class(source)
    _latest.engine = None
    limits = Limits(options.get("timeout"), options.get("memory"), options.get("threads"), options.get("announce"))
    measured, able = _class_to_measure(kind, given, k, dual, requested, limits)
    dimension = kind(measured, k, **parameters or {})
    bounds = Bounds(*dimension.first_bounds(), options.get("progress"))
    bounds.narrow(*known)
    with limits.loading():
        name = choose(requested, able, kind.name, measured, bounds.upper)
    certifier = _Certifier(dimension, name, limits, k, dual)
    try:
        stopped = dimension.close(certifier.engine(), bounds, max_depth) if bounds.open else None
    except Stopped as stop:
        stopped = stop.reason
    except MemoryError:
        stopped = "memory"
    except KeyboardInterrupt:
        stopped = "interrupt"
    result = Result(
        dimension=kind.name,
        lower=bounds.lower,
        upper=bounds.upper,
        stopped=stopped if bounds.open else None,
        engine=name,
        seconds=limits.seconds,
        k=k,
        horizon=dimension.horizon,
        dual=dual,
        concept_class=measured,
        build_witness=lambda timeout: certifier.witness(bounds.lower, timeout),
        build_proof=lambda timeout: certifier.proof(bounds.upper, timeout),
    )
    if stopped == "interrupt":
        raise Interrupted(result)
    return result


def _class_to_measure(
    kind: type[Dimension], given: AnyClass, k: int, dual: bool, engine: str, limits: Limits
) -> tuple[AnyClass, tuple[str, ...]]:
    """The class in a form that the dimension and the engine can take, and the engines that can take that form."""
    if dual or not kind.takes_budgets:
        given.refuse_budgets("the dual" if dual else kind.name, k)
    own_engine = "sat" if given.n_concepts is None else "search"
    stays_unlisted = not isinstance(given, ConceptClass) and isinstance(given, kind.unlisted)
    if stays_unlisted and not dual and engine in ("auto", own_engine):
        return given, (own_engine,)
    listed = given.listed(limits.check) if isinstance(given, FormulaClass) else given.listed()
    return listed.dual() if dual else listed, kind.engines


class _Certifier:
    """Builds the certificates of one result, on the engine that found it if that is still alive."""

    def __init__(self, dimension: Dimension, name: str, limits: Limits, k: int, dual: bool) -> None:
        self._dimension, self._name, self._limits, self._k, self._dual = dimension, name, limits, k, dual
        self._engine: Callable[[], Engine[Any] | None] = lambda: None
        self._lock = threading.Lock()

    def engine(self) -> Engine[Any]:
        engine = self._engine() or open_engine(self._dimension.concept_class, self._limits, self._name)
        _latest.engine, self._engine = engine, weakref.ref(engine)
        return engine

    def witness(self, lower: Value, timeout: float | None) -> Witness:
        with self._working(timeout) as engine:
            return Witness(engine.concept_class, self._claim(lower), self._dimension.witness(engine, lower))

    def proof(self, upper: Value, timeout: float | None) -> Proof:
        with self._working(timeout) as engine:
            return Proof(engine.concept_class, self._claim(upper), self._dimension.proof(engine, self._claim(upper)))

    def _claim(self, bound: Value) -> Claim:
        return Claim(self._dimension.name, bound, self._k, self._dimension.horizon, self._dual)

    @contextmanager
    def _working(self, timeout: float | None) -> Iterator[Engine[Any]]:
        with self._lock:
            self._limits.restart(timeout)
            yield self.engine()
