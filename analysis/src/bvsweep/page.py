"""The pieces of a self-contained HTML page. Each escapes the text that it is given."""

import base64
import os
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


def write(path: str | os.PathLike[str], title: str, body: Iterable[str]) -> None:
    page = document(title, [element("h1", title), *body])
    Path(path).write_text(page, encoding="utf-8", errors="replace")


def document(title: str, body: Iterable[str]) -> str:
    page = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        element("title", title),
        f"<style>\n{files('bvsweep').joinpath('report.css').read_text('utf-8')}</style>",
        "</head>\n<body>",
        *body,
        "</body>\n</html>\n",
    ]
    return "\n".join(page)


def element(tag: str, text: object, style: str = "") -> str:
    opening = f'{tag} class="{style}"' if style else tag
    return f"<{opening}>{escape(str(text))}</{tag}>"


def bullets(items: Sequence[str], style: str) -> str:
    entries = "".join(element("li", item) for item in items)
    return f'<ul class="{style}">{entries}</ul>' if items else ""


def numbers(lines: Sequence[Sequence[str]]) -> str:
    """A table whose first line holds the headings."""
    rows = (
        f"<tr>{''.join(element('td' if index else 'th', text) for text in line)}</tr>"
        for index, line in enumerate(lines)
    )
    return f'<div class="numbers"><table>{"".join(rows)}</table></div>'


def facts(values: Mapping[str, object]) -> str:
    rows = (f"<tr>{element('th', name)}{element('td', text)}</tr>" for name, text in values.items())
    return f"<table>{''.join(rows)}</table>"


def figure(png: bytes, caption: str) -> str:
    image = base64.b64encode(png).decode()
    return (
        f'<figure><img alt="{escape(caption)}" src="data:image/png;base64,{image}">'
        f"{element('figcaption', caption)}</figure>"
    )
