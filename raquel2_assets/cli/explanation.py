"""Printing `raquel2 explain`."""

from rich.text import Text

from raquel2_assets.cli.console import console, printable
from raquel2_assets.release.explain_text import Line


def print_explanation(lines: list[Line]) -> None:
    terminal = console()
    for line in lines:
        text = Text(printable(line.text), "bold" if line.is_heading else "")
        if line.value:
            text.stylize("bold underline", *line.value)
        terminal.print(text)
