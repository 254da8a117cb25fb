"""Loads the compiled kernels. Numba itself runs only once, in a process of its own, and its output is cached.

Importing Numba and using its cache would add half a second to every command. That cache also goes stale when a
callee changes, crashes on recursive kernels, and fails without a writable folder; this one has none of those faults.
"""

import ctypes
import hashlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import platformdirs

from dimcalc.engines.limits import Limits
from dimcalc.errors import InputError
from dimcalc.files import write_atomically

ENTRIES = (
    "frame_class",
    "move_memo",
    "ask_littlestone",
    "ask_littlestone_tree",
    "ask_randomized",
    "ask_best_points",
    "ask_equivalence",
    "ask_vcl",
)
"""Each takes the address of a worker and two integers, and returns an integer."""

Kernels = dict[str, Callable[[int, int, int], int]]

_lock = threading.Lock()
_loaded: list[tuple[Kernels, Any]] = []


def target_machine() -> Any:
    """This processor, with all its features."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=2, jit=True
    )


@cache
def cache_file() -> Path:
    """Where the object code is kept. Its name digests the kernels' source and the processor."""
    here = Path(__file__).parent
    digest = hashlib.sha256(f"{llvm.get_process_triple()} {llvm.get_host_cpu_features().flatten()}".encode())
    for source in (here / "layout.py", here / "native.py", *sorted(here.glob("kernels/*.py"))):
        digest.update(source.read_bytes())
    folder = os.environ.get("DIMCALC_CACHE") or platformdirs.user_cache_dir("dimcalc")
    return Path(folder) / f"search-{digest.hexdigest()[:32]}.o"


def is_ready() -> bool:
    """Whether the kernels can be had without compiling."""
    return bool(_loaded or _cached_code())


def load(limits: Limits) -> Kernels:
    """The entry points. If the limits run out during the compile, it carries on for the next run's sake."""
    if not _loaded:
        with limits.loading():
            code = _cached_code() or _compile(limits)
            with _lock:
                if not _loaded:
                    _loaded.append(_link(code))
    return _loaded[0][0]


def _cached_code() -> bytes:
    """The cached code, or nothing. A digest comes before it, since running a damaged file would crash every command."""
    stored = cache_file().read_bytes() if os.access(cache_file(), os.R_OK) else b""
    return stored[32:] if hashlib.sha256(stored[32:]).digest() == stored[:32] else b""


def _link(code: bytes) -> tuple[Kernels, Any]:
    """The entry points, and the object that keeps their code in memory."""
    owner = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    owner.add_object_file(llvm.ObjectFileRef.from_data(code))
    owner.finalize_object()
    prototype = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)  # Such a call releases the GIL.
    return {name: prototype(owner.get_function_address(f"dimcalc_{name}")) for name in ENTRIES}, owner


def _compile(limits: Limits) -> bytes:
    with _lock:
        compilation = _compilation()
    if not compilation.done():
        limits.announce("Compiling the search for this processor. This happens once, and takes some seconds.")
    while True:
        with suppress(TimeoutError):
            finished = compilation.result(timeout=0.05)
            break
        limits.check()
    if finished.returncode:
        raise RuntimeError(f"the search did not compile:\n{finished.stderr.decode(errors='replace')}")
    return finished.stdout


@cache
def _compilation() -> Future[subprocess.CompletedProcess[bytes]]:
    future: Future[subprocess.CompletedProcess[bytes]] = Future()
    # -P keeps the user's folder off the path. Numba need not optimise, as the linked whole is optimised afterwards.
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}

    def run() -> None:
        try:
            future.set_result(
                subprocess.run(
                    command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, start_new_session=True
                )
            )
        except OSError as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_compilation.cache_clear)  # A child has no thread to finish its parent's.


def _main() -> None:
    """Prints the object code and caches it. Processes that start together wait for the first one's compile."""
    from filelock import FileLock

    from dimcalc.engines.search.kernels.compiler import compile_kernels

    with ExitStack() as held:
        with suppress(OSError):  # Without a writable cache, each process compiles for itself.
            held.enter_context(FileLock(cache_file().with_name("compile.lock")))
        code = _cached_code() or compile_kernels()
        with suppress(InputError):
            write_atomically(cache_file(), hashlib.sha256(code).digest() + code)
    sys.stdout.buffer.write(code)


if __name__ == "__main__":
    _main()
