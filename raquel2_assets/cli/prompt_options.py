"""The options that say how a question is put to a model, in training and in inference."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from raquel2_assets.errors import UserError

if TYPE_CHECKING:
    from raquel2_assets.llm.prompt_format import PromptFormat

Style = Annotated[
    Literal["chat", "plain"] | None,
    typer.Option(help="The model's chat template, or `Question: ...` and `Answer:` on two lines."),
]
SystemPrompt = Annotated[str | None, typer.Option(metavar="TEXT", help="Stands before every question.")]
ChatTemplate = Annotated[Path | None, typer.Option(metavar="FILE", help="A Jinja template, in place of the model's.")]
Date = Annotated[
    datetime | None, typer.Option(metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help="Today, to the chat template.")
]
Preset = Annotated[
    Literal["open-unlearning"] | None, typer.Option(help="Ask in the prompt that this tool trains with.")
]
Recall = Annotated[
    bool,
    typer.Option("--recall", help="Begin each reply with `Recall:`, for a model trained elsewhere on that recipe."),
]


def prompt_format(
    style: str | None,
    system_prompt: str | None,
    chat_template: Path | None,
    date: datetime | None,
    thinking: bool = False,
    recall: bool = False,
) -> "PromptFormat":
    """Only what was given counts as set. An empty system prompt is set to none."""
    from raquel2_assets.llm.prompt_format import RECALL, PromptFormat

    given = {
        "style": style,
        "system_prompt": system_prompt,
        "chat_template": chat_template and _read_template(chat_template),
        "date": date and date.date(),
        "thinking": thinking or None,
        "answer_start": RECALL if recall else None,
    }
    return PromptFormat.model_validate({name: value or None for name, value in given.items() if value is not None})


def _read_template(path: Path) -> str:
    from raquel2_assets.locations import expanded
    from raquel2_assets.sources.formats.encoding import read_text

    template = read_text(expanded(path), [])
    # A JSON file, such as tokenizer_config.json, would render as a template and end up in every prompt.
    if template.lstrip().removeprefix("{").lstrip().startswith('"') or not ("{{" in template or "{%" in template):
        raise UserError(f"{path} is not a Jinja template. Give a file such as a model's chat_template.jinja.")
    return template
