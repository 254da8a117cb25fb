"""Classes from a rule, from measurements and from fitted models."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, starmap, zip_longest
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.convert import is_frame, row_names
from dimcalc.classes.names import Names, concept_names, shown
from dimcalc.classes.sizes import MAX_SIDE, check_shape
from dimcalc.classes.tables import Packed, blocks
from dimcalc.errors import InputError

Hypothesis = TypeVar("Hypothesis")
Point = TypeVar("Point")

_SAMPLE_NOTE = "The value is for these points, and a lower bound for the whole domain (teaching dimensions excepted)."


def from_predicate(
    predicate: Callable[[Hypothesis, Point], Any], hypotheses: Iterable[Hypothesis], points: Iterable[Point]
) -> ConceptClass:
    """The class in which hypothesis h gives point x the label `predicate(h, x)`. Each is named by its text.

    Where two points print alike, as close rows of an array do, the second name ends in "(2)".

    >>> from_predicate(lambda h, x: x % h == 0, [2, 3], range(1, 7)).to_json()["concepts"]
    {'2': '010101', '3': '001001'}
    """
    domain, rules = list(islice(points, MAX_SIDE + 1)), list(islice(hypotheses, MAX_SIDE + 1))
    check_shape(len(rules), len(domain))
    rows = [[predicate(rule, point) for point in domain] for rule in rules]
    return ConceptClass(rows, concept_names(map(_name, domain)), [*map(_name, rules)])


def stumps(X: Any, features: Sequence[str] | None = None) -> ConceptClass:
    """Every cut of every numeric column of an array or a data frame, in both directions. Each row is a point.

    A cut lies halfway between two neighbouring values, so equal values are never parted. The cut above all values
    gives the two constant concepts. `features` names the columns.

    >>> stumps([[0.6], [1.0], [1.0]], ["width"]).to_json()["concepts"]
    {'width <= 0.8': '100', 'width > 0.8': '011', 'width <= 1': '111', 'width > 1': '000'}
    """
    names, columns = _columns(X)
    if features is not None and len(names := [*map(str, features)]) != len(columns):
        raise InputError(f"there are {len(names)} names of features, but {len(columns)} columns")
    numeric = [(name, _numbers(name, column)) for name, column in zip(names, columns, strict=True)]
    skipped = [f"column {shown(name)}" for name, values in numeric if values is None]
    return cuts([(name, values) for name, values in numeric if values is not None], _points(X), skipped)


def cuts(
    features: list[tuple[str, NDArray[Any]]], points: Names | None, skipped: list[str], notes: Sequence[str] = ()
) -> ConceptClass:
    """The stumps of named columns of numbers. `skipped` describes the columns that were left out."""
    if not features or not len(features[0][1]):
        raise InputError("stumps need a numeric column with at least one row")
    levels, n = [np.unique(values) for _, values in features], len(features[0][1])
    check_shape(2 * sum(map(len, levels)), n)

    def rows() -> Iterator[NDArray[np.bool_]]:
        for (_, values), distinct in zip(features, levels, strict=True):
            for run in blocks(len(distinct), n):
                below = values <= distinct[run, None]
                yield np.stack([below, ~below], axis=1).reshape(-1, n)

    names = [
        f"{name} {side} {cut}"
        for (name, _), distinct in zip(features, levels, strict=True)
        for cut in starmap(_between, zip_longest(distinct.tolist(), distinct[1:].tolist()))
        for side in ("<=", ">")
    ]
    left_out = [f"No cuts were made in {', '.join(skipped[:10])}{', …' * (len(skipped) > 10)}."] if skipped else []
    return ConceptClass(Packed.stack(rows(), n), points, names, notes=[*notes, *left_out, _SAMPLE_NOTE])


def from_estimators(models: Iterable[Any] | Mapping[str, Any], X: Any) -> ConceptClass:
    """The labels that fitted binary classifiers give the rows of X, by `model.predict(X)`. A map names the models.

    If the two classes are not 0/1, -1/+1 or false/true, the later in sorted order is label 1.
    """
    names = list(models) if isinstance(models, Mapping) else None
    rows, classes = [], set()
    for place, model in enumerate(models.values() if isinstance(models, Mapping) else models):
        who = f"model {shown(names[place]) if names else place + 1}"
        if not hasattr(model, "predict"):
            raise InputError(f"{who} has no method predict")
        predictions, n = np.asarray(model.predict(X)), X.shape[0] if hasattr(X, "shape") else len(X)
        if predictions.shape not in ((n,), (n, 1)):
            raise InputError(f"{who} predicts an array of shape {predictions.shape}, not a label for each of {n} rows")
        rows.append(predictions.ravel().tolist())
        classes |= {*rows[-1]}
        if len(classes) > 2 or any(isinstance(label, float) and not label.is_integer() for label in classes):
            examples = ", ".join(sorted(map(shown, classes))[:3])
            raise InputError(f"{who} is not a classifier with the same two classes as the rest: there are {examples}")
    if not rows:
        raise InputError("there are no models")
    notes = [_SAMPLE_NOTE]
    if not (classes <= {0, 1} or classes <= {-1, 1}):
        one = max(classes, key=lambda label: (label, "") if isinstance(label, int | float) else (0, str(label)))
        rows, notes = [[label == one for label in row] for row in rows], [f"Label 1 is {shown(one)}.", *notes]
    return ConceptClass(rows, _points(X), names, notes=notes)


def _name(value: Any) -> str:
    return getattr(value, "__name__", None) or str(value)


def _points(X: Any) -> Names | None:
    """A frame's index may repeat itself, as after resampling."""
    names = row_names(X) if is_frame(X) else None
    return None if names is None else concept_names(names)


def _columns(X: Any) -> tuple[list[str], list[NDArray[Any]]]:
    if is_frame(X):
        names = list(X.columns)
        columns = [X.iloc[:, at] if hasattr(X, "iloc") else X[name] for at, name in enumerate(names)]
        return [*map(str, names)], [column.to_numpy() for column in columns]
    table = X.toarray() if hasattr(X, "toarray") else X if isinstance(X, np.ndarray) else np.array(X, object)
    if table.ndim != 2:
        raise InputError(
            "stumps need a table with rows of equal length: a row for each point, a column for each feature"
        )
    table = np.ma.filled(table.astype(float), np.nan) if hasattr(table, "mask") else np.asarray(table)
    return [f"X[{column}]" for column in range(table.shape[1])], list(table.T)


def _numbers(name: str, column: NDArray[Any]) -> NDArray[Any] | None:
    """A column's values, or None if it is not numeric."""
    if column.dtype.kind == "O":
        is_number = [isinstance(cell, int | float | np.number | np.bool_) for cell in column]
        if sum(isinstance(cell, str) for cell in column) * 2 > len(column) or not any(is_number):
            return None
        if not all(is_number):
            row = is_number.index(False)
            raise InputError(f"row {row + 1}, column {shown(name)} has {shown(column[row])}, not a number")
        column = np.array(column.tolist())
    if column.dtype.kind == "f" and (missing := np.isnan(column)).any():
        raise InputError(f"row {missing.argmax() + 1}, column {shown(name)} has a missing value")
    return column if column.dtype.kind in "biufO" else None


def _between(low: float, high: float | None) -> str:
    """A short number from `low` up to, but not including, `high`: the midpoint, if rounding allows."""
    short = f"{low if high is None else low / 2 + high / 2:.7g}"
    return short if low <= float(short) and (high is None or float(short) < high) else repr(low)
