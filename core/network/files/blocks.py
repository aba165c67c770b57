"""BIF and NET files are both lists of `heading { body }`, with comments and quoted strings."""

import re
from collections.abc import Iterator

from core.errors import InputError

# A quote after a letter or digit is an inch mark.
_STRING = r'(?<!\w)"((?:[^"\\]|\\.)*+)"?'
_MOST_STRINGS = 500_000


class Source:
    """A file's `text` without comments, and with a number in place of each string, so that neither reads as syntax."""

    def __init__(self, text: str, comment: str) -> None:
        self._strings: dict[str, str] = {}
        self.text = re.sub(f"{_STRING}|{comment}", self._set_aside, text, flags=re.DOTALL)

    def _set_aside(self, match: re.Match[str]) -> str:
        if match[1] is None:
            return " "
        if len(self._strings) == _MOST_STRINGS:
            raise InputError(f"It has over {_MOST_STRINGS:,} quoted texts, the limit. Split the network.")
        key = f'"{len(self._strings)}"'
        self._strings[key] = re.sub(r'\\(["\\])', r"\1", match[1])
        return f" {key} "

    def name(self, word: str) -> str:
        """A name as the file means it, quoted or not."""
        return self._strings.get(word.strip(), word.strip())

    def shown(self, text: str) -> str:
        """A piece of `text`, for a message."""
        return " ".join(map(self.name, text[:200].split()))[:60]

    def blocks(self, text: str) -> Iterator[tuple[str, str]]:
        """The heading and body of each outermost block."""
        depth = start = opened = 0
        for brace in re.finditer(r"[{}]", text):
            depth += 1 if brace[0] == "{" else -1
            if depth < 0:
                break
            if depth == 1 and brace[0] == "{":
                opened = brace.start()
            elif depth == 0:
                yield text[start:opened].rpartition(";")[2].strip(), text[opened + 1 : brace.start()]
                start = brace.end()
        if depth or text[start:].rpartition(";")[2].strip():
            raise InputError(
                f"It is cut short, or a brace or quote is missing, from '{self.shown(text[start:].strip())}' on. "
                "Export it again from the program that made it."
            )
