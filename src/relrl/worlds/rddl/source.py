"""An RDDL file as its blocks, by pyRDDLGym's grammar.

pyRDDLGym's own reader joins the files, so its line numbers fit neither. It also keeps only the last block of each
kind, skips characters that it does not know, and writes parser tables into its own folder.
"""

import re
from functools import cache
from typing import Any

from ply.yacc import NullLogger
from pyRDDLGym.core.parser.parser import RDDLlex, RDDLParser

from relrl.base.errors import quote
from relrl.base.files import MEGABYTE, PathLike
from relrl.base.sources import NOT_UTF8_CHARACTER, NOT_UTF8_TEXT, place_of, pointing_at, read_source
from relrl.worlds.rddl.errors import RddlError, reporting

MAX_BYTES = 16 * MEGABYTE


class Source:
    def __init__(self, path: PathLike) -> None:
        self.path = path
        self._text = read_source(path, MAX_BYTES)
        if "\0" in self._text:
            raise RddlError(f"{path}:1:1: {NOT_UTF8_TEXT}")
        with reporting(str(path)):
            try:
                blocks = _parser().parse(self._text)
            except _Mistake as mistake:
                raise self._error_at(*mistake.args) from None
            except KeyError as missing:
                raise RddlError(f"{path}: the domain has no {missing.args[0]} section.") from None
        self.domains, self.non_fluents, self.instances = (
            [block for kind, block in blocks if kind == wanted] for wanted in ("domain", "non_fluents", "instance")
        )

    def error(self, message: str, word: str) -> RddlError:
        """An error at the first `word` outside comments, or at the file if there is none."""
        for match in re.finditer(rf"//.*|(?<![\w?@-])({re.escape(word)})(?![\w-])", self._text):
            if match[1]:
                return self._error_at(match.start(), message)
        return RddlError(f"{self.path}: {message}")

    def _error_at(self, offset: int | None, message: str) -> RddlError:
        offset = len(self._text.rstrip()) if offset is None else offset
        return RddlError(pointing_at(self.path, self._text, *place_of(self._text, offset), 1, message))


class _Mistake(RddlError):
    """An offset, or None for the end, and a message. PLY would try to recover from a `SyntaxError`."""


class _Lexer(RDDLlex):  # type: ignore[misc]
    t_ignore = " \t\f\xa0"

    def t_error(self, token: Any) -> None:
        if token.value[0] == "\ufffd":
            raise _Mistake(token.lexpos, NOT_UTF8_CHARACTER)
        raise _Mistake(token.lexpos, f"RDDL has no character {quote(token.value[0])}.")


class _Parser(RDDLParser):  # type: ignore[misc]
    """PLY reads the grammar from the docstrings."""

    def p_rddl(self, p: Any) -> None:
        """rddl : rddl_block"""
        p[0] = p[1]

    def p_rddl_block(self, p: Any) -> None:
        """rddl_block : rddl_block domain_block
        | rddl_block instance_block
        | rddl_block nonfluent_block
        | empty"""
        p[0] = []
        if len(p) == 3:
            kind, block = p[2]
            p[0] = [*p[1], (kind, block[0] if kind == "instance" else block)]

    def fake_nonfluents_block(self, instance: Any) -> None:
        """An instance keeps its own objects and non-fluents."""

    def p_error(self, token: Any) -> None:
        if token is None:
            raise _Mistake(None, "the file ends too soon. Check for a missing bracket or ';'.")
        reserved = ", which is a reserved word" if token.value in self.lexer.reserved else ""
        raise _Mistake(
            token.lexpos, f"unexpected {quote(token.value)}{reserved}. Check for a missing bracket or ';' before it."
        )


@cache
def _parser() -> Any:
    parser = _Parser()
    parser.lexer = _Lexer()
    parser.build(start="rddl", write_tables=False, debug=False, errorlog=NullLogger())
    parser.lexer.build()
    return parser
