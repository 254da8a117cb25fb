"""Checks a witness or a proof against the class itself. No engine is used, and nothing in the file is trusted."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dimcalc.certificates.documents import Certificate, Proof, Witness, from_json
from dimcalc.certificates.shattering import TREE_DIMENSIONS, check_tree
from dimcalc.certificates.typed_tree import typed_witness
from dimcalc.classes.base import AnyClass
from dimcalc.classes.convert import as_class
from dimcalc.classes.json_text import read_json
from dimcalc.classes.states import MAX_BUDGET
from dimcalc.errors import InputError, Rejected


@dataclass(frozen=True)
class Verdict:
    """What a file proves, or why it proves nothing. It is true exactly when the file is valid."""

    certificate: Witness | Proof | None = None
    """The checked certificate, whose `claim` says what was proved; None if it was rejected."""
    reason: str | None = None
    """The first step that fails."""

    @property
    def valid(self) -> bool:
        """Whether the file proves its claim."""
        return self.certificate is not None

    def __bool__(self) -> bool:
        return self.valid

    @property
    def lower(self) -> int | Fraction | None:
        """The bound that a valid witness proves."""
        return self.certificate.claim.bound if isinstance(self.certificate, Witness) else None

    @property
    def upper(self) -> int | Fraction | None:
        """The bound that a valid proof proves."""
        return self.certificate.claim.bound if isinstance(self.certificate, Proof) else None

    def to_json(self) -> dict[str, Any]:
        """The object that `verify --json` prints."""
        if self.certificate is None:
            return {"valid": False, "reason": self.reason}
        header = {key: value for key, value in self.certificate.to_json().items() if key not in ("format", "body")}
        return {"valid": True, **header}


def verify(source: Any, certificate: Any, *, k: int | None = None, any_class: bool = False) -> Verdict:
    """Checks a witness, a proof or a Littlestone tree typed by hand, given as a path, a JSON object or itself.

    A stored certificate records its own `k`, and is rejected if another is given. A typed tree has k = 0 unless given.
    One that was written for another class is rejected; with `any_class`, it need only prove its claim of this one.

    >>> verify(["00", "01", "11"], {"point": "x0", "0": None, "1": None}).lower
    1
    >>> verify(["00", "01"], {"point": "x0", "0": None, "1": None}).reason
    'the branch x0=1 fits no concept'
    """
    concept_class = as_class(source)
    try:
        read = _read(concept_class, certificate, k, any_class)
        _check(read)
    except Rejected as rejection:
        return Verdict(reason=str(rejection))
    return Verdict(read)


def _read(concept_class: AnyClass, source: Any, k: int | None, any_class: bool) -> Witness | Proof:
    """Reads whatever `verify` takes as a certificate about this class, without checking that it proves anything."""
    if k is not None and (type(k) is not int or not 0 <= k <= MAX_BUDGET):
        raise InputError(f"k must be a whole number from 0 to {MAX_BUDGET}, not {k!r}")
    is_path = isinstance(source, str | os.PathLike)
    document = read_json(source) if is_path else source.to_json() if isinstance(source, Certificate) else source
    keys = set(document if isinstance(document, Mapping) else ())
    if document is None or keys & {"point", "0", "1"}:
        return typed_witness(concept_class, document, k or 0)
    if not keys & {"format", "kind", "body"}:
        raise InputError(
            f"{source if is_path else 'this'} is not a witness, a proof, or a tree such as "
            '{"point": "a", "0": null, "1": null}'
        )
    certificate = from_json(concept_class, document)
    if not any_class and not _has_digest(certificate.concept_class, document.get("class_sha256")):
        raise Rejected(
            f"the {certificate.kind} was written for another class, or for another order of the points; "
            "verify --any-class checks whether it holds for this one too"
        )
    if k not in (None, certificate.claim.k):
        raise Rejected(f"the {certificate.kind} is for k = {certificate.claim.k}, not k = {k}")
    return certificate


def _has_digest(concept_class: AnyClass, digest: Any) -> bool:
    """Whether a file that records this digest is about the class. Some engines see a formula or experts as a table."""
    if digest in (None, concept_class.sha256):
        return True
    try:
        return digest == concept_class.listed().sha256
    except InputError:
        return False


def _check(certificate: Witness | Proof) -> None:
    """Raises Rejected unless the certificate proves its claim."""
    concept_class, claim, body = certificate.concept_class, certificate.claim, certificate.body
    if isinstance(certificate, Proof):
        from dimcalc.certificates.upper_bounds import check_upper_bound

        check_upper_bound(concept_class, claim, body)
    elif claim.dimension in TREE_DIMENSIONS:
        check_tree(concept_class, claim, body)
    else:
        from dimcalc.certificates.companions import RULES

        if claim.dimension not in RULES:
            raise Rejected(f"there is no dimension {claim.dimension!r}")
        RULES[claim.dimension](concept_class.listed(), claim, body)
