"""An ordinal run in words: first what is proved, then what is only estimated."""

import textwrap

from dimcalc.ordinals.result import TITLES, Estimate, MeasuredRung, OrdinalResult
from dimcalc.pictures.tables import printable, table

_WIDTH = 118

_RATES = {
    "exponential": "With no infinite Littlestone tree, some learner's expected error after n examples falls like "
    "exp(-cn) on every realizable distribution, where c depends on the distribution.",
    "linear": "With an infinite Littlestone tree but no infinite VCL tree, some learner's expected error after n "
    "examples falls like 1/n on every realizable distribution, and no learner is faster on all of them.",
    "arbitrarily slow": "With an infinite VCL tree, every learner's error falls more slowly than any rate fixed in "
    "advance, on some realizable distribution.",
}
_HIGHER = "Try larger sizes, or a family that lists fewer concepts at each size."
_REASONS = {
    "short": "The ladder has too few rungs for the derivatives that this class needs. " + _HIGHER,
    "crowded": "The rungs are too close for growth to show. Let the sizes double, or leave out --sizes.",
    "mismatch": "The class grows but none of its cells does, or the reverse; a large finite part can hide growth. "
    "Try larger sizes, or leave that part out.",
    "drift": "Which cells grow depends on the size at which one looks, so some are still filling up. Try larger "
    "sizes, or an order of the points that fills gaps early.",
    "saturating": "Every cell grows on the low rungs, but the labellings stop splitting higher up, so this may well be "
    "a large ordinal rather than an infinite tree. " + _HIGHER,
    "unsettled": "It seems to be an ordinal, but its finite part may still rise. " + _HIGHER,
    "plateau": "Its finite part rose too recently to be trusted. " + _HIGHER,
    "unrepeated": "It has not yet held while the size doubled or the concepts grew fourfold. " + _HIGHER,
    "small": "The rungs are still so small that a simpler class could pass for this one. Try larger sizes.",
    "timeout": "The time ran out, which says nothing about growth. Try a longer --timeout.",
    "memory": "The memory ran out, which says nothing about growth. Try a larger --memory.",
    "interrupt": "The run was interrupted.",
}


def summary(result: OrdinalResult) -> str:
    """The estimates alone, each with its status."""
    return "\n".join(
        [_headline("Littlestone", result.littlestone), _headline("VCL", result.vcl), _rate_headline(result)]
    )


def report(result: OrdinalResult) -> str:
    """The ladder, the derivatives, the estimates and what they mean."""
    parts = [_paragraph(f"Note: {note}", "") for note in result.notes]
    if result.rungs:
        rows = [[rung.size, rung.points, rung.concepts, *_dimensions(rung)] for rung in result.rungs]
        ladder = textwrap.indent(table(["size", "points", "concepts", *TITLES.values()], rows), "  ")
        parts.append(
            "PROVED: these restrictions are nested, so each dimension of the class is at least that of the last.\n"
            + ladder
        )
    parts.append("ESTIMATED: no finite ladder can prove what follows.")
    parts += [_section("Littlestone", "Littlestone", result.littlestone), _section("VCL", "VC", result.vcl)]
    return "\n\n".join([*parts, "\n".join([_rate_headline(result), *map(_paragraph, _rate_sentences(result))])])


def _dimensions(rung: MeasuredRung) -> list[str]:
    return [
        str(lower) if lower == upper else f"{lower}..{upper}" for lower, upper in map(rung.bounds.__getitem__, TITLES)
    ]


def _headline(title: str, estimate: Estimate) -> str:
    if estimate.value is None:
        return f"Ordinal {title} dimension: inconclusive ({estimate.reason})"
    value = "infinite tree suspected" if estimate.value == "infinite" else estimate.value
    return f"Ordinal {title} dimension: {value} (estimate, {estimate.status})"


def _section(title: str, growth: str, estimate: Estimate) -> str:
    sentences = [
        f"Derivative {order} keeps {step.kept:,} of {step.labellings:,} labellings at size {step.base}"
        f" (cells whose {growth} dimension grew from size {step.low} to {step.high})."
        for order, step in enumerate(estimate.derivatives, 1)
    ]
    if estimate.value == "infinite":
        sentences.append(
            "The last derivative drops nothing, and its labellings keep splitting, as on an infinite tree."
        )
    elif estimate.value is not None and "omega" in estimate.value:
        rest = estimate.value.partition("+")[2] or "0"
        sentences.append(
            f"Each derivative that keeps something adds omega. The last of them has {title} dimension {rest} and "
            "does not grow."
        )
    elif estimate.value is not None:
        sentences.append("Neither the class nor any cell grows.")
    if len(estimate.sizes) > 1:
        sentences.append(f"Every ladder that ends at a size from {estimate.sizes[0]} to {estimate.sizes[-1]} agrees.")
    if estimate.reason:
        sentences.append(_REASONS[estimate.reason])
    return "\n".join([_headline(title, estimate), *map(_paragraph, sentences)])


def _rate_headline(result: OrdinalResult) -> str:
    if len(result.rates) > 1:
        return f"Learning rate: inconclusive ({', '.join(result.rates[:-1])} or {result.rates[-1]})"
    return f"Learning rate: {result.rates[0]} (estimate, {result.rate_status})"


def _rate_sentences(result: OrdinalResult) -> list[str]:
    if len(result.rates) > 1:
        if result.littlestone.value and result.vcl.value:
            return ["The two estimates contradict each other, so one of them is wrong. Try larger sizes."]
        return ["The rate is exponential without an infinite Littlestone tree, arbitrarily slow with an infinite VCL "
                "tree, and otherwise linear. The estimates above do not tell which."]  # fmt: skip
    tiny = ["Fewer than three concepts were seen, and such a class is learned faster still."]
    return [_RATES[result.rates[0]], *tiny * (result.rungs[-1].concepts < 3)]


def _paragraph(text: str, indent: str = "  ") -> str:
    return textwrap.fill(printable(text), _WIDTH, initial_indent=indent, subsequent_indent=indent)
