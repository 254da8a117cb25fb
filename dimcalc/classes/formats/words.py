"""Lines of numbers, which most graph and set formats are, read with arrays so that millions of them are quick."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dimcalc.classes.names import shown
from dimcalc.classes.sizes import check_size
from dimcalc.classes.tables import Numbers
from dimcalc.classes.text import decode, unix_lines
from dimcalc.errors import InputError

MAX_WORDS = 2**27
"""Of a file of numbers; also the most lines."""
_MAX_DIGITS = 18


def plain_lines(data: bytes, comments: str) -> bytes:
    """A file's text with a newline before each line, and without the lines that start with one of `comments`."""
    text = b"\n" + decode(unix_lines(data)).encode()
    check_size("lines", text.count(b"\n"), MAX_WORDS)
    text = text.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    return re.sub(rf"\n[ \t]*[{comments}].*".encode(), b"\n", text) if comments else text


@dataclass(frozen=True)
class Lines:
    """The lines of a text that have words. Line i has the `counts[i]` words from number `firsts[i]` on."""

    text: bytes
    starts: Numbers
    ends: Numbers
    """Where each word lies in the text."""
    firsts: Numbers
    counts: Numbers
    numbers: Numbers
    """Each line's number in the file."""

    @staticmethod
    def of(text: bytes, separators: bytes = b"") -> "Lines":
        """Splits the result of `plain_lines` at white space and at `separators`."""
        is_letter = bytes(byte not in b" \t\n\f\v" + separators for byte in range(256))
        letters = np.frombuffer(text.translate(is_letter) + b"\0", bool)
        changes = letters[1:] != letters[:-1]
        check_size("numbers in a file", int(np.count_nonzero(changes)) // 2, MAX_WORDS)
        starts, ends = (np.flatnonzero(changes).astype(np.int32) + 1).reshape(-1, 2).T
        firsts = np.searchsorted(starts, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")))
        counts = np.diff(firsts, append=len(starts))
        filled = np.flatnonzero(counts)
        return Lines(text, starts, ends, firsts[filled], counts[filled], filled + 1)

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, lines: slice | NDArray[np.bool_]) -> "Lines":
        return Lines(self.text, self.starts, self.ends, self.firsts[lines], self.counts[lines], self.numbers[lines])

    def words(self, line: int) -> list[str]:
        """The first ten words of a line."""
        return [self._word(self.firsts[line] + place) for place in range(min(10, self.counts[line]))]

    def quoted(self, line: int) -> str:
        """The text of a line."""
        first, count = self.firsts[line], self.counts[line]
        return self.text[self.starts[first] : self.ends[first + count - 1]].decode()

    def error(self, line: int, cause: str) -> InputError:
        """Bad input on a line, which the message quotes."""
        return InputError(f"line {self.numbers[line]} ({shown(self.quoted(line))}): {cause}")

    def require(self, good: NDArray[np.bool_], cause: str) -> None:
        """Refuses the first line that is not good."""
        if not good.all():
            raise self.error(int(good.argmin()), cause)

    def initials(self) -> NDArray[np.uint8]:
        """The first byte of each line."""
        return np.frombuffer(self.text, np.uint8)[self.starts[self.firsts]]

    def without_first(self, words: int | NDArray[np.bool_] = 1) -> "Lines":
        """The same lines, less some words at the start of each."""
        return Lines(self.text, self.starts, self.ends, self.firsts + words, self.counts - words, self.numbers)

    def every_word(self) -> Numbers:
        """The numbers of all words of these lines."""
        return np.arange(self.counts.sum()) + (self.firsts - self.counts.cumsum() + self.counts).repeat(self.counts)

    def owners(self) -> Numbers:
        """The line of each of `every_word()`."""
        return np.arange(len(self), dtype=np.int32).repeat(self.counts)

    def parsed(self, words: Numbers) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The values of some words, and which of them are whole numbers at all."""
        text, starts, ends = np.frombuffer(self.text, np.uint8), self.starts[words], self.ends[words]
        negative = text[starts] == ord("-")
        lengths = ends - starts - (negative | (text[starts] == ord("+")))
        values, whole = np.zeros(words.shape, np.int64), (lengths > 0) & (lengths <= _MAX_DIGITS)
        for back in range(min(lengths.max(initial=0), _MAX_DIGITS), 0, -1):
            digits = (text.take(ends - back, mode="clip") - np.uint8(ord("0"))) * (lengths >= back)
            whole &= digits < 10
            values *= 10
            values += digits
        return np.negative(values, out=values, where=negative), whole

    def integers(self, words: Numbers, what: str, least: int = 0, most: int | None = None) -> NDArray[np.int64]:
        """The values of some words, each of which must be `what`: a whole number in a range."""
        values, good = self.parsed(words)
        good &= values >= least
        if most is not None:
            good &= values <= most
        if not good.all():
            span = f"{least} or more" if most is None else f"from {least} to {most}"
            raise self._word_error(words[~good][0], f"{what}, which is a whole number {span}")
        return values

    def reals(self, words: Numbers, what: str) -> NDArray[np.float64]:
        """The values of some words, each of which must be `what`: any number."""
        integers, whole = self.parsed(words)
        values = integers.astype(float)
        for place in np.flatnonzero(~whole).tolist():
            try:
                values[place] = float(self._word(words[place]).replace(",", "."))
            except ValueError:
                raise self._word_error(words[place], f"{what}, which is a number") from None
        return values

    def sizes(self, skip: int, count: int, form: str) -> list[int]:
        """The `count` numbers that follow `skip` words on the first line, which is a header of the given form."""
        if not len(self):
            raise InputError(f"the header line {form} is missing")
        if self.counts[0] == skip + count:
            values, whole = self.parsed(self.firsts[0] + skip + np.arange(count))
            if whole.all() and (values >= 0).all():
                return values.tolist()
        raise self.error(0, f"expected the header {form}, with whole numbers of up to {_MAX_DIGITS} digits")

    def _word(self, word: int) -> str:
        return self.text[self.starts[word] : self.ends[word]].decode()

    def _word_error(self, word: int, what: str) -> InputError:
        line = self.numbers[np.searchsorted(self.firsts, word, side="right") - 1]
        return InputError(f"line {line}: {shown(self._word(word))} is not {what}")


def check_count(what: str, stated: int, found: int) -> None:
    """Refuses a file that has more or fewer of something than its header says."""
    if stated != found:
        hint = "; is it cut off?" * (found < stated)
        raise InputError(f"the header counts {stated:,} {what}, but the file has {found:,}{hint}")
