"""Methods as users type them, such as ``cdal(omega=0.8)``. The text is parsed, and never evaluated."""

import ast
import re
from contextlib import suppress
from typing import Any

from driftnose.errors import InputError

LONGEST_NAME = 1000


def split_names(text: str) -> list[str]:
    """The names in a list, which commas or spaces divide where they are outside brackets.

    Examples
    --------
    >>> split_names("default, cdal(omega=0.8, C=10),al-hd")
    ['default', 'cdal(omega=0.8, C=10)', 'al-hd']
    """
    names, depth = [""], 0
    for piece in re.findall(r"""'[^']*'|"[^"]*"|\s*\(|.""", text, re.DOTALL):
        depth += piece.endswith("(") - (piece == ")")
        if not depth and (piece == "," or piece.isspace()):
            names.append("")
        else:
            names[-1] += piece
    return [name for name in names if name]


def parse_name(text: str) -> tuple[str, dict[str, Any]]:
    """A method's name, and the parameters in brackets after it: Python literals, or bare words for text.

    Examples
    --------
    >>> parse_name("al-hd(committee=3, scaling=batch-range)")
    ('al-hd', {'committee': 3, 'scaling': 'batch-range'})
    """
    name, bracket, rest = text.strip().partition("(")
    if not bracket:
        return name, {}
    call, source = None, f"_({rest}"
    with suppress(SyntaxError, ValueError):
        call = ast.parse(source, mode="eval").body if len(source) < LONGEST_NAME else None
    match call:
        case ast.Call(func=ast.Name(), args=[], keywords=keywords) if all(keyword.arg for keyword in keywords):
            parameters = {str(keyword.arg): _value(keyword, text) for keyword in keywords}
            if len(parameters) == len(keywords):
                return name.strip(), parameters
    raise InputError(f"{text[:200]!r} cannot be read. Name each parameter once, as in cdal(omega=0.8, C=100).")


def _value(keyword: ast.keyword, text: str) -> Any:
    try:
        return ast.literal_eval(keyword.value)
    except (ValueError, TypeError) as error:
        if re.fullmatch(r"[^\W\d]\w*(-\w+)*", word := ast.unparse(keyword.value).replace(" - ", "-")):
            return {"true": True, "false": False}.get(word, word)
        raise InputError(
            f"In {text!r}, {keyword.arg} must be a number, a word or a list of them, not {word}."
        ) from error
