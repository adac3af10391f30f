"""The program's advice, with its options spelled as the keywords of `bvsweep.run`."""

import functools
import re
import subprocess

from bvsweep.program import clean_environment

_KEYWORDS = {"K": "K", "complexity": "K", "lambda": "lambda_"}
_QUOTED = r"(?<!\w)'.*?'(?!\w)"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_MENTION = re.compile(
    rf"{_QUOTED}|(?<![\w-])(?:-\w/)?(?:--(?P<name>[a-z][a-z0-9-]*)|-(?P<letter>K)\b)"
    rf"(?P<rest>[ =](?P<value>{_QUOTED}|(?!-[-K])[\w-]+(?:[.:/,]\w+)*))?"
)
# Options with such values are followed by a word, unless the sentence just goes on.
_TAKES_WORDS = frozenset({"NAME", "NAMES", "RULE", "AXES", "COL", "COLS", "TEXTS", "EXPR", "SPEC"})
_PROSE = re.compile(
    r"an?|and|are|as|at|but|by|can|does|for|gives|has|if|in|instead|is|lists|must|names|needs|of"
    r"|on|or|says|so|takes|that|the|to|too|was|when|which|with"
)


def in_keywords(message: str, program: str) -> str:
    """Quoted text, tracebacks and what a fit has raised stay as they are."""

    def spell(match: re.Match[str]) -> str:
        name, value, rest = match["name"] or match["letter"], match["value"], match["rest"] or ""
        kind = None if name is None else _options(program).get(name)
        if kind is None:
            return match[0]
        keyword = _KEYWORDS.get(name, name.replace("-", "_"))
        if not kind:
            return f"{keyword}=False" if rest == "=no" else f"{keyword}=True{rest}"
        if value and (value[0] == "'" or re.fullmatch(_NUMBER, value)):
            return f"{keyword}={value}"
        if value and (value[0].isdigit() or (kind in _TAKES_WORDS and not _PROSE.fullmatch(value))):
            return f"{keyword}={value!r}"
        return f"{keyword}={rest}"

    advice, *traceback = re.split(r"(^trial \d+, |\b\w+(?:Error|Warning): )", message, maxsplit=1)
    return _MENTION.sub(spell, advice) + "".join(traceback)


@functools.cache
def _options(program: str) -> dict[str, str]:
    """The placeholder of each option's value, which is empty for a flag."""
    command = [program, "run", "--help"]
    done = subprocess.run(command, env=clean_environment(), capture_output=True, text=True)
    found = re.findall(r"^  (?:-\w, )?--([\w-]+)(?: ([A-Z]\S*))?", done.stdout, re.MULTILINE)
    return {"K": "LIST", **dict(found)}
