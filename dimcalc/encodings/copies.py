"""A shattered tree of a class given as a formula, as clauses: one copy of the formula at each leaf."""

from itertools import product

from dimcalc.classes.formula import FormulaClass
from dimcalc.encodings.questions import Widths
from dimcalc.encodings.skeleton import Skeleton, shown


class CopiesFormula(Skeleton):
    """Satisfiable exactly when the models, each with budget k, shatter a tree of this shape.

    Each leaf has a model of its own, and for each label on its branch a variable which says that the model agrees.
    """

    def __init__(self, formula: FormulaClass, k: int, widths: Widths, names: list[str]) -> None:
        super().__init__(range(formula.n_points), names.__getitem__)
        self._formula, self._k = formula, k
        self._grow("", [], widths)

    def _grow(self, branch: str, above: list[range], widths: Widths) -> None:
        if not widths:
            self._leaf(branch, above)
            return
        slots = self.node(branch, widths[0])
        for labels in product("01", repeat=widths[0]):
            self._grow(branch + "".join(labels), above + slots, widths[1:])

    def _leaf(self, branch: str, slots: list[range]) -> None:
        formula, leaf = self._formula, shown(branch)
        model = self.variables(formula.n_variables, lambda v: f"variable {v + 1} of the model at {leaf}")
        self.clauses += ([model[v - 1] if v > 0 else -model[-v - 1] for v in clause] for clause in formula.clauses)
        right = self.variables(len(branch), lambda place: f"the model at {leaf} agrees with label {place + 1}")
        for agrees, asks, label in zip(right, slots, branch, strict=True):
            sign = 1 if label == "1" else -1
            pairs = zip(asks, formula.point_variables, strict=True)
            self.clauses += ([-agrees, -ask, sign * model[variable - 1]] for ask, variable in pairs)
        self.at_least(len(branch) - self._k, right, f"labels agree with the model at {leaf}")
