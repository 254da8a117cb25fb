"""NumPy's .npy and .npz files, and the sparse matrices that SciPy saves as .npz. Nothing is unpickled."""

import io
import zipfile
from typing import Any

import numpy as np

from dimcalc.classes.concept_class import ConceptClass
from dimcalc.classes.formats import Reading
from dimcalc.classes.labels import as_table
from dimcalc.classes.sizes import MAX_BYTES, check_size
from dimcalc.errors import InputError


def read_array(data: bytes, reading: Reading) -> ConceptClass:
    """Reads one array or sparse matrix."""
    if not data.startswith((b"\x93NUMPY", b"PK")):
        raise InputError("this is not a file that numpy.save, numpy.savez or scipy.sparse.save_npz wrote")
    try:
        array = _from_archive(data) if data.startswith(b"PK") else np.load(io.BytesIO(data), allow_pickle=False)
    except InputError:
        raise
    except Exception as error:
        # A damaged file can raise nearly anything: from zipfile, zlib, the header's parser or SciPy.
        if "allow_pickle" in str(error):
            raise InputError("the array holds pickled Python objects, which are never loaded") from None
        raise InputError(f"the file is cut off or damaged: {' '.join(str(error).split())[:200]}") from None
    return reading.oriented(as_table(array), None, None, [])


def _from_archive(data: bytes) -> Any:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size("bytes after unpacking", sum(entry.file_size for entry in archive.infolist()), MAX_BYTES)
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        if len(names := arrays.files) == 1:
            return arrays[names[0]]
    if not {"format", "shape", "data"} <= {*names}:
        raise InputError(f"the archive must have one array or one sparse matrix, but it has {len(names)} arrays")
    from scipy.sparse import load_npz

    matrix = load_npz(io.BytesIO(data))
    # SciPy's compiled code trusts the indices, and loading checks only their lengths.
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix
