"""Compares the ways in which systems spell a person's name."""

import re
import unicodedata

_UNMARKED = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_TELLING_LETTERS = 4


def is_same_name(one: str, other: str) -> bool:
    """Accents, punctuation and order may differ, and either may have further words."""
    return one == other or any(_agree(a, b) for a in _readings(one) for b in _readings(other))


def _readings(name: str) -> list[list[str]]:
    """The name's words: without accents, with umlauts spelt out, and with only ASCII left."""
    name = unicodedata.normalize("NFC", name).casefold()
    texts = [name.translate(_UNMARKED), name.translate(_SPELT_OUT).translate(_UNMARKED)]
    remains = name.encode("ascii", "ignore").decode()
    if sum(map(str.isalpha, remains)) >= _TELLING_LETTERS:
        texts.append(remains)
    return [words for text in dict.fromkeys(texts) if (words := _words(text))]


def _words(text: str) -> list[str]:
    parts = re.split(r"[\s_,-]+", unicodedata.normalize("NFKD", text))
    return [word for part in parts if (word := "".join(filter(str.isalnum, part)))]


def _agree(one: list[str], other: list[str]) -> bool:
    fewer, more = sorted((one, other), key=len)
    if len(fewer) > 1 and set(fewer) <= set(more):
        return True
    return any("".join(more[n:] + more[:n]) == "".join(fewer) for n in range(len(more)))
