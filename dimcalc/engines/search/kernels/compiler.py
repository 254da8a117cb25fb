"""Compiles every kernel with Numba, and links them into one object file that needs nothing else to run."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, get_type_hints

import llvmlite.binding as llvm
from llvmlite import ir
from numba import cfunc
from numba.core import cgutils

from dimcalc.engines.search.kernels.machine import define_call
from dimcalc.engines.search.native import ENTRIES, target_machine

F = TypeVar("F", bound=Callable[..., Any])

_kernels: dict[str, tuple[Callable[..., Any], Any, str]] = {}


def _declare(function: F, attribute: str) -> F:
    *takes, gives = get_type_hints(function).values()
    symbol = f"dimcalc_{function.__name__}"
    if symbol in _kernels:
        raise NameError(f"two kernels are named {function.__name__}")

    def call(builder: Any, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), values)

    _kernels[symbol] = function, define_call(function, takes, gives, call), attribute
    llvm.add_symbol(symbol, 1)  # Numba links each function for use in this process, where it is never called.
    return function


def kernel(function: F) -> F:
    """Marks a function for compiling, with the types of its annotations.

    Kernels call each other by symbol, so each is compiled just once, and they may recurse freely. They are never
    inlined, as the vectors of a leaf, spilled into a recursive caller, could overflow the stack.
    """
    return _declare(function, "noinline")


def inlined(function: F) -> F:
    """A kernel that is always copied into its callers."""
    return _declare(function, "alwaysinline")


def compile_kernels() -> bytes:
    """The object code of the entry points, for this processor."""
    for name in ("littlestone", "randomized", "shattering"):
        import_module(f"{__package__}.{name}")
    machine = target_machine()
    linked = llvm.parse_assembly("")
    for symbol, (function, signature, attribute) in _kernels.items():
        compiled = cfunc(signature, error_model="numpy", _nrt=False)(function)  # type: ignore[call-arg]
        module = llvm.parse_assembly(compiled.inspect_llvm())
        for defined in module.functions:
            if not defined.is_declaration and defined.name != compiled.native_name:
                defined.linkage = "internal"
                defined.add_function_attribute("alwaysinline")
        # The function takes over its symbol, and with it the declaration that a call to itself has left.
        text = re.sub(rf"(?m)^declare .*@{symbol}\(.*$", "", str(module))
        text = text.replace("noinline", "nounwind")  # Numba keeps its wrapper from absorbing the function.
        linked.link_in(llvm.parse_assembly(text.replace(compiled.native_name, symbol)))
        linked.get_function(symbol).add_function_attribute(attribute)
    for value in (*linked.functions, *linked.global_variables):
        if not value.is_declaration and value.name.removeprefix("dimcalc_") not in ENTRIES:
            value.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_unrolling = False  # Most loops here run a few times.
    for _ in range(2):
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(linked, passes)
    needed = [f.name for f in linked.functions if f.is_declaration and not f.name.startswith("llvm.")]
    if needed:
        raise RuntimeError(f"a kernel can raise or allocate: it needs {', '.join(needed)}")
    return machine.emit_object(linked)
