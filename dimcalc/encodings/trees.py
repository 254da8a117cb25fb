"""A shattered tree of a listed class, as clauses. The pages on littlestone, vcl and randomized say why it is right.

Stored proofs refer to these variables by number, so a change here needs a new ENCODING in certificates/drat.py.
"""

from collections.abc import Callable

import numpy as np

from dimcalc.encodings.questions import Question, Widths
from dimcalc.encodings.skeleton import Skeleton, shown


class TreeFormula(Skeleton):
    """Satisfiable exactly when the answer to the question is yes. One with chosen points must have one level.

    Besides the skeleton's variables, `says` is the label that a concept gives to the point in a slot, and `spare`
    means that at the end of a branch a concept is live and has at least j mistakes to spare.
    With `partial`, a branch may end early, and the objective is the expected branch length over 2.

    >>> question = Question.about(np.array([[False], [True]]), np.zeros(2, np.int16), (1,))
    >>> formula = TreeFormula(question)
    >>> formula.n_variables, len(formula.clauses)
    (10, 16)
    """

    def __init__(
        self,
        question: Question,
        *,
        partial: bool = False,
        point_name: Callable[[int], str] = str,
        concept_name: Callable[[int], str] = str,
    ) -> None:
        super().__init__((question.distinct if question.allowed is None else question.allowed).tolist(), point_name)
        self.question = question
        self.inner: dict[str, int] = {}
        """With `partial`: by branch, the variable which says that the tree goes on there."""
        self._partial = partial
        self.objective_unit = 0.5**question.length
        self._name = lambda row: concept_name(int(question.concepts[row]))
        labels = question.labels([*self.points])
        self._agreeing = [(np.flatnonzero(~row).tolist(), np.flatnonzero(row).tolist()) for row in labels]
        self._cells = [np.flatnonzero(question.cells == cell).tolist() for cell in range(1 << len(question.chosen))]
        # With t labels to go, only j ≤ t matters. In this order, those pairs come first.
        budgets = question.budgets.tolist()
        self._pairs = [(row, j) for j in range(question.length + 1) for row, most in enumerate(budgets) if most >= j]
        places = {pair: place for place, pair in enumerate(self._pairs)}
        self._one_more = [places.get((row, j + 1)) for row, j in self._pairs]
        self._counts = np.cumsum(np.bincount([j for _, j in self._pairs], minlength=question.length + 1)).tolist()
        self._root = self._spare("")
        self._grow("", self._root, question.widths)

    def counted(self) -> "TreeFormula":
        """Rules out the points at the root that counting rules out, and returns the formula."""
        self.clauses += ([literal] for literal in self.assumptions(self.question))
        return self

    def assumptions(self, question: Question) -> list[int]:
        """Narrows the formula to a question of the same shape whose concepts, budgets and points are among its own."""
        state = dict(zip(question.concepts.tolist(), question.budgets.tolist(), strict=True))
        budgets = [state.get(concept, -1) for concept in self.question.concepts.tolist()]
        literals = [-spare for spare, (row, j) in zip(self._root, self._pairs, strict=True) if j > budgets[row]]
        distinct = {*question.distinct.tolist()}
        for branch, slots in self.slots.items():
            useful = distinct if branch else question.moves
            literals += [-asks[x] for x, point in enumerate(self.points) if point not in useful for asks in slots]
        return literals

    def _grow(self, branch: str, spare: range, widths: Widths) -> None:
        """The clauses of the subtree at a branch."""
        if self._partial or not widths:
            unless = [-self.inner[branch[:-1]]] if self._partial and branch else []
            self.clauses += ([*unless, *(spare[row] for row in cell)] for cell in self._cells)
        if not widths:
            return
        if self._partial:
            [inner] = self.variables(1, lambda _: f"{shown(branch)} is an inner node")
            self.inner[branch], self.objective[inner] = inner, 1 << len(widths) - 1
            self.clauses += [[-inner, self.inner[branch[:-1]]]] if branch else []
        ends = {branch: spare}
        for slot, asks in enumerate(self.node(branch, widths[0]), 1):
            says = self._says(shown(branch) + (f" slot {slot}" if widths[0] > 1 else ""), asks)
            ends = {end + y: self._edge(end + y, before, says) for end, before in ends.items() for y in "01"}
        for end, after in ends.items():
            self._grow(end, after, widths[1:])

    def _says(self, slot: str, asks: range) -> range:
        says = self.variables(len(self._agreeing), lambda row: f"{self._name(row)} gives 1 to the point of {slot}")
        first = asks.start
        for one, (zeros, ones) in zip(says, self._agreeing, strict=True):
            self.clauses += [one, *[first + x for x in zeros]], [-one, *[first + x for x in ones]]
        return says

    def _edge(self, branch: str, before: range, says: range) -> range:
        """A concept has j to spare after an edge only if it had before, and either agrees or had one more."""
        after, sign = self._spare(branch), 1 if branch[-1] == "1" else -1
        for spare, earlier, (row, _), more in zip(after, before, self._pairs, self._one_more, strict=False):
            agrees = sign * says[row]
            self.clauses += [-spare, earlier], [-spare, agrees] if more is None else [-spare, agrees, before[more]]
        return after

    def _spare(self, branch: str) -> range:
        def meaning(place: int) -> str:
            row, j = self._pairs[place]
            return f"{self._name(row)} is live at {shown(branch)}" + (f" with {j} or more to spare" if j else "")

        return self.variables(self._counts[self.question.length - len(branch)], meaning)
