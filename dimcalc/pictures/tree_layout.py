"""Places a tree on a page, growing downwards or to the right."""

from abc import ABC, abstractmethod

from dimcalc.pictures.diagrams import Subtree
from dimcalc.pictures.page import GAP, LINE, MARGIN, PADDING, SMALL_LINE, Measure, Page, Shape, Spot, Stroke, Text

_LOOP = 19


class _Layout(ABC):
    """Gives each subtree a strip of its own, across the direction of growth, so that nothing can overlap."""

    def __init__(self, root: Subtree, measure: Measure) -> None:
        self._root, self._measure, self._page = root, measure, Page()
        self._offsets: dict[int, list[float]] = {}
        """For each node, how far across from it its children stand."""
        self._starts = [float(MARGIN)]
        """Where each level starts, along the direction of growth."""
        level = [root]
        while level:
            self._starts.append(self._starts[-1] + self._length(level))
            level = [child for node in level for _, child in node.children]

    def page(self) -> Page:
        """The tree on a page that just holds it."""
        self._place(self._root, MARGIN + self._strip(self._root, "", False)[0], 0)
        return self._page

    @abstractmethod
    def _length(self, level: list[Subtree]) -> float:
        """The room for a level and the edges out of it."""

    @abstractmethod
    def _reach(self, node: Subtree, edge: str, early: bool) -> Spot:
        """How far a node, its self-loop and the text of the edge into it reach across, to either side."""

    @abstractmethod
    def _place(self, node: Subtree, across: float, depth: int) -> None:
        """Adds a subtree to the page."""

    def _strip(self, node: Subtree, edge: str, early: bool) -> Spot:
        """How far a subtree reaches to either side of its root. An `early` one is in the first half of its siblings."""
        before, after = self._reach(node, edge, early)
        spots, end = [], 0.0
        for place, (text, child) in enumerate(node.children):
            first, second = self._strip(child, text, 2 * place + 1 < len(node.children))
            spots.append(end + first)
            end += first + second + PADDING
        middle = (spots[0] + spots[-1]) / 2 if spots else 0
        self._offsets[id(node)] = [spot - middle for spot in spots]
        return max(before, middle), max(after, end - PADDING - middle)

    def _size(self, node: Subtree) -> Spot:
        """The width and height of a node's shape."""
        if node.kind == "cut":
            return self._measure(node.lines[0], "edge") + 3.5 * PADDING, 2 * LINE
        widths = [self._measure(line, "name") for line in node.lines]
        widths += [self._measure(line, "mistake") for line in node.mistakes]
        height = LINE * len(node.lines) + SMALL_LINE * len(node.mistakes) + PADDING
        return max(LINE + PADDING, max(widths) + 2 * PADDING), height

    def _put(self, node: Subtree, left: float, top: float) -> None:
        """Adds a question or a leaf."""
        width, height = self._size(node)
        self._page.shapes.append(Shape.rectangle(node.kind, left, top, width, height))
        y = top + PADDING / 2
        for line in node.lines:
            self._page.texts.append(Text(line, "name", left + width / 2, y + LINE / 2))
            y += LINE
        for line in node.mistakes:
            self._page.texts.append(Text(line, "mistake", left + width / 2, y + SMALL_LINE / 2))
            y += SMALL_LINE

    def _cover(self, x: float, y: float) -> None:
        self._page.width, self._page.height = max(self._page.width, x), max(self._page.height, y)


class Upright(_Layout):
    """The root is at the top. An edge ends in a short drop, with its text on the outer side."""

    def _length(self, level: list[Subtree]) -> float:
        return max((self._size(node)[1] for node in level if node.edges), default=0) + 36

    def _reach(self, node: Subtree, edge: str, early: bool) -> Spot:
        half, text = self._size(node)[0] / 2, self._measure(edge, "edge") + PADDING
        loop = _LOOP + self._measure(node.loop, "edge") if node.loop else 0
        return max(half, text * early), max(half + loop, text * (not early))

    def _place(self, node: Subtree, across: float, depth: int) -> None:
        page, x, top, (width, height) = self._page, across, self._starts[depth], self._size(node)
        right, y, bottom = x + width / 2, top + height / 2, top + height
        self._cover(x + self._reach(node, "", False)[1], bottom)
        if node.kind == "cut":
            page.shapes.append(Shape("cut", [(x, top), (right, bottom), (right - width, bottom)]))
            page.texts.append(Text(node.lines[0], "edge", x, bottom - 6))
        else:
            self._put(node, right - width, top)
        if node.loop:
            curve = [(right, y + 4), (right + _LOOP, y + 14), (right + _LOOP, y - 14), (right, y - 4)]
            page.strokes.append(Stroke(curve, loop=True))
            page.texts.append(Text(node.loop, "edge", right + _LOOP - 1, y, "left"))
        end = self._starts[depth + 1]
        for place, ((text, child), offset) in enumerate(zip(node.children, self._offsets[id(node)], strict=True)):
            page.strokes.append(Stroke([(x, bottom), (x + offset, end - LINE), (x + offset, end)]))
            if 2 * place + 1 < len(node.children):
                page.texts.append(Text(text, "edge", x + offset - 2, end - 6, "right"))
            else:
                page.texts.append(Text(text, "edge", x + offset + 2, end - 6, "left"))
                self._cover(x + offset + 2 + self._measure(text, "edge"), end)
            self._place(child, x + offset, depth + 1)


class Sideways(_Layout):
    """The root is at the left. An edge turns a corner, and has its text above its last stretch."""

    def __init__(self, root: Subtree, measure: Measure) -> None:
        self._last_stretches: list[float] = []
        super().__init__(root, measure)

    def _length(self, level: list[Subtree]) -> float:
        texts = [self._measure(edge.text, "edge") for node in level for edge in node.edges]
        self._last_stretches.append(max(texts, default=0) + 2 * PADDING)
        return max((self._size(node)[0] for node in level if node.edges), default=0) + GAP + self._last_stretches[-1]

    def _reach(self, node: Subtree, edge: str, early: bool) -> Spot:
        half = self._size(node)[1] / 2
        return max(half + (_LOOP + PADDING if node.loop else 0), SMALL_LINE - 2), half

    def _place(self, node: Subtree, across: float, depth: int) -> None:
        page, y, left, (width, height) = self._page, across, self._starts[depth], self._size(node)
        right, x, top = left + width, left + width / 2, y - height / 2
        self._cover(right, top + height)
        if node.kind == "cut":
            page.shapes.append(Shape("cut", [(left, y), (right, top), (right, top + height)]))
            page.texts.append(Text(node.lines[0], "edge", right - 2, y, "right"))
        else:
            self._put(node, left, top)
        if node.loop:
            curve = [(x + 4, top), (x + 14, top - _LOOP), (x - 14, top - _LOOP), (x - 4, top)]
            page.strokes.append(Stroke(curve, loop=True))
            page.texts.append(Text(node.loop, "edge", x, top - _LOOP - 1))
        end = self._starts[depth + 1]
        fork = end - self._last_stretches[depth]
        for (text, child), offset in zip(node.children, self._offsets[id(node)], strict=True):
            page.strokes.append(Stroke([(right, y), (fork, y), (fork, y + offset), (end, y + offset)]))
            page.texts.append(Text(text, "edge", fork + PADDING, y + offset - 5.5, "left"))
            self._place(child, y + offset, depth + 1)
