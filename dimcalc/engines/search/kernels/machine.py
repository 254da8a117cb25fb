"""The words in which the kernels are written: addresses, records, vectors and single instructions, taught to Numba.

Vectors are LLVM's portable ones, so they become AVX-512, AVX2 or NEON as the processor allows.
All integers are signed 64-bit, which avoids Numba's turning a mix of signed and unsigned into something else.
Plain `+` and `-` must not overflow; vectors and `plus` wrap.
"""

import ctypes
import operator
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeVar, get_args, get_origin, get_type_hints

from llvmlite import ir
from numba import types
from numba.core import cgutils, typing
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from dimcalc.engines.search.layout import Words, Worker

T = TypeVar("T")
WORD = ir.IntType(64)


class Vector:
    """Words side by side. Operators act on each; an integer operand is repeated; `>>` fills with zeros."""

    width, bits = 0, 64
    if TYPE_CHECKING:

        def __add__(self, other: Self | int) -> Self: ...

        __sub__ = __mul__ = __and__ = __or__ = __xor__ = __rshift__ = __add__


class Block(Vector):
    """A word for each of 8 points."""

    width = 8


class Group(Vector):
    """A word for each bit of a word."""

    width = 64


class Halves(Vector):
    """The low 32 bits of each word of a group, which are twice as quick to add."""

    width, bits = 64, 32


class _Type(types.Type):
    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(kind.__name__)


class _VectorType(_Type):
    pass


class _RecordType(_Type):
    pass


@cache
def numba_type(annotation: Any) -> Any:
    """The Numba type that an annotation stands for."""
    if get_origin(annotation) is tuple:
        return types.Tuple([numba_type(part) for part in get_args(annotation)])
    plain = {int: types.int64, bool: types.int64, type(None): types.void, Words: types.CPointer(types.int64)}
    return plain.get(annotation) or (_VectorType if issubclass(annotation, Vector) else _RecordType)(annotation)


@register_model(_VectorType)
@register_model(_RecordType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, of: _Type) -> None:
        held_as = (
            ir.VectorType(ir.IntType(of.kind.bits), of.kind.width) if isinstance(of, _VectorType) else WORD.as_pointer()
        )
        super().__init__(manager, of, held_as)


@infer_getattr
class _Fields(typing.templates.AttributeTemplate):
    key = _RecordType

    def generic_resolve(self, of: _RecordType, name: str) -> Any:  # type: ignore[override]
        return numba_type(get_type_hints(of.kind)[name])


def _field(context: Any, builder: Any, of: _RecordType, record: Any, name: str) -> tuple[Any, Any]:
    field_type = numba_type(get_type_hints(of.kind)[name])
    slot = builder.gep(record, [WORD(_place(of.kind, name))])
    return builder.bitcast(slot, context.get_value_type(field_type).as_pointer()), field_type


@lower_getattr_generic(_RecordType)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, of: _RecordType, record: Any, name: str) -> Any:
    return builder.load(_field(context, builder, of, record, name)[0])


@lower_setattr_generic(_RecordType)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    slot, field_type = _field(context, builder, signature.args[0], values[0], name)
    builder.store(context.cast(builder, values[1], signature.args[1], field_type), slot)


def _size(kind: Any) -> int:
    return ctypes.sizeof(kind) // 8


def _place(kind: Any, field: str) -> int:
    return getattr(kind, field).offset // 8


def _operator(symbols: str, left: Any, right: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Defines `left ∘ right`. `emit` gets the builder, the left type and both values; no `result` means that type."""

    def typer(first: Any, second: Any) -> Any:
        return (result or first) if isinstance(first, left) and isinstance(second, right) else None

    for name in symbols.split():
        type_callable(getattr(operator, name))(lambda context: typer)
        lower_builtin(getattr(operator, name), left, right)(
            lambda context, builder, signature, values: emit(builder, signature.args[0], *values)
        )


def _like(builder: Any, value: Any, of: Any) -> Any:
    """The value, repeated across a vector if `of` is a vector type and the value is a single word."""
    value = WORD(value) if isinstance(value, int) else value
    if value.type == of:
        return value
    first = builder.insert_element(of(ir.Undefined), builder.trunc(value, of.element), WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), of.count)(None))


for _symbols, _name in {
    "add iadd": "add",
    "sub isub": "sub",
    "mul": "mul",
    "and_ iand": "and_",
    "or_ ior": "or_",
    "xor ixor": "xor",
    "rshift": "lshr",
}.items():
    for _right in (_VectorType, types.Integer):
        _operator(
            _symbols, _VectorType, _right, None, lambda b, _, x, y, name=_name: getattr(b, name)(x, _like(b, y, x.type))
        )
_operator("add iadd", types.CPointer, types.Integer, None, lambda b, _, words, offset: b.gep(words, [offset]))
_operator("add", _RecordType, types.Integer, None, lambda b, of, x, i: b.gep(x, [b.mul(i, WORD(_size(of.kind)))]))
_operator(
    "sub",
    types.CPointer,
    types.CPointer,
    types.int64,
    lambda b, _, x, y: b.ashr(b.sub(b.ptrtoint(x, WORD), b.ptrtoint(y, WORD)), WORD(3)),
)


def define_call(function: Any, takes: list[Any], gives: Any, emit: Callable[..., Any]) -> Any:
    """Has `emit`, given the builder, the result's LLVM type and the arguments, write each call to the function.

    Returns the signature.
    """
    signature = numba_type(gives)(*map(numba_type, takes))
    template = typing.templates.make_concrete_template(function.__name__, function, [signature])
    typing.templates.infer_global(function, types.Function(template))

    @lower_builtin(function, *signature.args)  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        value = emit(builder, context.get_value_type(signature.return_type), *values)
        return context.get_dummy_value() if gives is type(None) else value

    return signature


def _instruction(takes: list[Any], gives: type[T], emit: Callable[..., Any]) -> Callable[..., T]:
    """A function for kernels to call, whose code `emit` writes, given the builder and the arguments."""

    def instruction(*_: Any) -> T:
        raise TypeError("only a kernel can call this")

    define_call(instruction, takes, gives, lambda builder, _, *values: emit(builder, *values))
    return instruction


def _llvm(builder: Any, name: str, gives: Any, *values: Any) -> Any:
    of = values[0].type
    suffix = f"v{of.count}i64" if isinstance(of, ir.VectorType) else "i64"
    kind = ir.FunctionType(gives, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}"), values)


def _mix(builder: Any, value: Any) -> Any:
    """The finaliser of SplitMix64: a bijection in which every bit moves every other."""
    value = builder.add(value, _like(builder, 0x9E3779B97F4A7C15, value.type))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        value = builder.xor(value, builder.lshr(value, _like(builder, shift, value.type)))
        value = builder.mul(value, _like(builder, factor, value.type))
    return value


def _load(builder: Any, words: Any, width: int) -> Any:
    return builder.load(builder.bitcast(words, ir.VectorType(WORD, width).as_pointer()), align=8)


def _store(builder: Any, words: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(words, vector.type.as_pointer()), align=8)


def _where(builder: Any, bits: Any, vector: Any) -> Any:
    return builder.select(builder.bitcast(bits, ir.VectorType(ir.IntType(1), 64)), vector, vector.type(None))


def _comparison(symbol: str) -> Callable[..., int]:
    def emit(builder: Any, block: Any, bound: Any) -> Any:
        holds = builder.icmp_signed(symbol, block, _like(builder, bound, block.type))
        return builder.zext(builder.bitcast(holds, ir.IntType(8)), WORD)

    return _instruction([Block, int], int, emit)


def _transpose(builder: Any, words: Any) -> None:
    """Six rounds, each of which swaps the two off-diagonal quarters of every square of one size."""
    square = _load(builder, words, 64)
    for side in (32, 16, 8, 4, 2, 1):
        low = sum(1 << bit for bit in range(64) if not bit & side)
        order = ir.VectorType(ir.IntType(32), 64)([row ^ side for row in range(64)])
        partner = builder.shuffle_vector(square, square, order)
        turns = square.type([64 - side if row & side else side for row in range(64)])
        moved = _llvm(builder, "fshl", square.type, partner, partner, turns)
        stays = square.type([low << side if row & side else low for row in range(64)])
        square = builder.xor(moved, builder.and_(builder.xor(square, moved), stays))
    _store(builder, words, square)


def _prefetch(builder: Any, words: Any) -> None:
    arguments = [words, *map(ir.IntType(32), (0, 3, 1))]  # For reading, into every cache, as data.
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments)


def allocator(kind: type[T]) -> Callable[[Worker, int], T]:
    """A function that takes an uninitialised array of records from a worker's scratch, in whole cache lines."""

    def emit(builder: Any, worker: Any, count: Any) -> Any:
        top = builder.bitcast(builder.gep(worker, [WORD(_place(Worker, "top"))]), worker.type.as_pointer())
        taken = builder.load(top)
        words = builder.add(builder.mul(count, WORD(1 if kind is Words else _size(kind))), WORD(7))
        builder.store(builder.gep(taken, [builder.and_(words, WORD(-8))]), top)
        return taken

    return _instruction([Worker, int], kind, emit)


_NOTHING = type(None)
popcount = _instruction([int], int, lambda b, word: b.ctpop(word))
lowest_bit = _instruction([int], int, lambda b, word: b.cttz(word, cgutils.true_bit))
without_lowest = _instruction([int], int, lambda b, word: b.and_(word, b.sub(word, WORD(1))))
bit_length = _instruction([int], int, lambda b, word: b.sub(WORD(64), b.ctlz(word, cgutils.false_bit)))
plus = _instruction([int, int], int, lambda b, x, y: b.add(x, y))
mix = _instruction([int], int, _mix)
# A plain read of a word that another thread writes would be hoisted out of a loop.
read_shared = _instruction([Words], int, lambda b, words: b.load_atomic(words, "monotonic", 8))
write_shared = _instruction([Words, int], _NOTHING, lambda b, words, word: b.store_atomic(word, words, "monotonic", 8))
prefetch = _instruction([Words], _NOTHING, _prefetch)
transpose = _instruction([Words], _NOTHING, _transpose)
"""Transposes 64 words as a square of bits, in place."""

block_of = _instruction([int], Block, lambda b, word: _like(b, word, ir.VectorType(WORD, 8)))
load_block = _instruction([Words], Block, lambda b, words: _load(b, words, 8))
store_block = _instruction([Words, Block], _NOTHING, _store)
popcounts = _instruction([Block], Block, lambda b, block: _llvm(b, "ctpop", block.type, block))
smaller = _instruction([Block, Block], Block, lambda b, x, y: _llvm(b, "smin", x.type, x, y))
at_least, unequal = _comparison(">="), _comparison("!=")
"""A bit for each word of the block that compares so with a bound."""

group_of = _instruction([int], Group, lambda b, word: _like(b, word, ir.VectorType(WORD, 64)))
load_group = _instruction([Words], Group, lambda b, words: _load(b, words, 64))
store_group = _instruction([Words, Group], _NOTHING, _store)
mix_group = _instruction([Group], Group, _mix)
where = _instruction([int, Group], Group, _where)
"""The group, with zero where the word has a zero bit."""
total = _instruction([Group], int, lambda b, group: _llvm(b, "vector.reduce.add", WORD, group))

halves_of = _instruction([int], Halves, lambda b, word: _like(b, word, ir.VectorType(ir.IntType(32), 64)))
halves_where = _instruction([int, Halves], Halves, _where)
widened = _instruction([Halves], Group, lambda b, halves: b.zext(halves, ir.VectorType(WORD, 64)))
