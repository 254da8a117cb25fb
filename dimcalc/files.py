"""Writing output files."""

import os
from pathlib import Path

from dimcalc.errors import InputError

StrPath = str | os.PathLike[str]


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Replaces the file at `path` with `content`, or leaves it as it was."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
