"""Pieces of the sentences that reports and messages are made of."""

from collections.abc import Sequence


def listed(words: Sequence[str]) -> str:
    """Words joined as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalized(text: str) -> str:
    """The text with a capital first letter. Unlike `str.capitalize`, it leaves "VOR" as it is."""
    return text[:1].upper() + text[1:]
