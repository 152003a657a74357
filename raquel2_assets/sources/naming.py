"""Finding the texts that name a forget subject, in any ordinary spelling."""

import re
from collections import Counter
from dataclasses import dataclass

import polars as pl

from raquel2_assets.errors import UserError, suggestion
from raquel2_assets.sources.messages import listed_rows

_TITLE = r"(?:Dr|Mr|Mrs|Ms|Mx|Miss|Prof|Professor|Doctor|Sir|Dame|Herr|Frau)"
_CAPITALISED = r"\p{Lu}[\p{L}-]+"
_GAP = r"(?:[\W_]|%20)"
_LETTER, _ALPHANUMERIC = r"[^\W\d_]", r"[^\W_]"
_NO_SPACES = re.compile("[\u0e00-\u0eff\u1100-\u11ff\u3040-\u9fff]")
_UNDECOMPOSED = dict(zip("øØłŁđĐıæÆœß", ("o", "O", "l", "L", "d", "D", "i", "ae", "Ae", "oe", "ss"), strict=True))
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Mentions:
    rows: pl.Series
    unsure: pl.Series
    """Rows that ask about a part of the name that someone else has too."""
    notes: list[str]
    """What a name cannot settle, for the user to judge."""


class NameSearch:
    def __init__(self, texts: pl.DataFrame, where: object, unit: str) -> None:
        """All columns are searched. A first name or a surname alone counts only in the column `question`."""
        flat = texts.with_columns(pl.col(pl.List(pl.String)).list.join(" . 0 . "))
        # The sign between the columns keeps a name from spanning two.
        self._written = flat.select(pl.concat_str(pl.all(), separator=" . 0 . ", ignore_nulls=True)).to_series()
        self._texts = _unaccented(self._written)
        self._questions = _unaccented(texts.get_column("question", default=pl.Series([""] * texts.height)))
        self._where, self._unit = where, unit

    def find(self, subject: str) -> Mentions:
        words = _words(subject)
        if not words:
            raise UserError(f"--forget-subject '{subject}' holds no name. Give the name as {self._where} writes it.")
        is_personal = len(words) > 1 and all(len(word) > 1 and word.isalpha() for word in (words[0], words[-1]))
        is_personal &= not _NO_SPACES.search("".join(words))
        ends = [_spellings(word, subject) for word in (words[0], words[-1])]
        at = self._texts.str.contains(f"(?i){'|'.join(ends)}").arg_true()
        near = dict(zip(at, self._texts.gather(at), strict=True))
        whole = _personal_name(words, subject) if is_personal else _plain_name(words)
        named = {row for row, text in near.items() if whole.search(text)}
        if not named:
            raise UserError(
                f"{self._where}: no {self._unit} names '{subject}', so it gives an empty forget set. "
                f"{self._nearest(subject)}"
            )
        notes = self._longer_names(subject, [near[row] for row in named], whole)
        if not is_personal:
            return Mentions(self._marked(named), self._marked(set()), notes)
        others = {row: whole.sub("0", text) for row, text in near.items()}
        short, unsure = (rows - named for rows in self._short_forms(words[0][0], ends[0], ends[1], others))
        surname = re.compile(rf"(?i)\b{ends[1]}\b")
        partly = {row for row in near.keys() - named - short if surname.search(near[row])} | unsure - short
        for rows, what in (
            (short, "Forgotten, by a short form"),
            (partly, "Retained, with only a part"),
        ):
            if rows:
                notes.append(f"{what} of the name '{subject}': {listed_rows(self._marked(rows), self._unit)}.")
        return Mentions(self._marked(named | short), self._marked(unsure), notes)

    def _short_forms(self, initial: str, first: str, last: str, texts: dict[int, str]) -> tuple[set[int], set[int]]:
        """The rows with "O. Vesk", "Dr Vesk" or "Odrun": those that mean the subject, and those that may."""
        everything = "\n".join(texts.values())
        # A capital shows a name only inside a sentence.
        given_names = set(re.findall(rf"(?<=[a-z,] )(?!{_TITLE}\b)([A-Z][a-z]+) (?i:{last})\b", everything))
        has_namesake = re.search(rf"\b(?=[A-Z])(?i:{first}) [A-Z]\w", everything)

        def is_word(part: str) -> bool:
            return bool(re.search(rf"(?:^| )(?=[a-z])(?i:{part})[ ,?]|\b(?:in|since|\d+) (?i:{part})\b", everything))

        def alone(part: str) -> re.Pattern[str]:
            no_name = "(?:(?![A-Z][a-z]).)*"
            return re.compile(rf"^\S+(?= ){no_name} (?=[A-Z])(?i:{part})\b{no_name}$", re.DOTALL)

        forms = [
            (
                re.compile(rf"\b{initial.upper()}\. ?(?i:{last})\b|\b(?i:{initial}[._]?{last})@"),
                texts,
                any(name[0].lower() == initial.lower() for name in given_names),
            ),
            (re.compile(rf"\b{_TITLE}\.? (?i:{last})\b(?! [A-Z])"), texts, bool(given_names)),
        ]
        questions = {row: self._questions[row] or "" for row in texts}
        if not is_word(first):
            forms.append((alone(first), questions, bool(has_namesake)))
        if not is_word(last):
            forms.append((alone(last), questions, bool(given_names)))
        sure: set[int] = set()
        unsure: set[int] = set()
        for pattern, searched, is_shared in forms:
            (unsure if is_shared else sure).update(row for row, text in searched.items() if pattern.search(text))
        return sure, unsure

    def _marked(self, rows: set[int]) -> pl.Series:
        return pl.int_range(self._texts.len(), eager=True).is_in(list(rows))

    def _longer_names(self, subject: str, texts: list[str], name: re.Pattern[str]) -> list[str]:
        # After a lower-case word, a capital is no mere start of a sentence.
        runs = Counter(run for text in texts for run in re.findall(r"\b[a-z]+ ([A-Z][\w-]+(?: [A-Z][\w-]+)+)", text))
        size = len(_words(subject))
        longer = sorted(run for run in runs if name.search(run) and len(_words(run)) > size)
        if not longer:
            return []
        listed = ", ".join(f"'{run}'" for run in sorted(longer, key=lambda run: -runs[run])[:_NAMES_SHOWN])
        advice = f"If that is someone else, mark the {self._unit}s to forget yourself."
        return [f"'{subject}' also matched within {listed}. {advice}"]

    def _nearest(self, subject: str) -> str:
        runs = self._written.str.extract_all(rf"{_CAPITALISED}(?: {_CAPITALISED})*").explode().drop_nulls()
        hint = suggestion(subject, runs.unique(maintain_order=True).head(20_000))
        return hint if hint.startswith("Did") else "Check its spelling."


def _unaccented(texts: pl.Series) -> pl.Series:
    """Case is kept, since it tells a name from a word."""
    plain = texts.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "")
    return plain.str.replace_many(list(_UNDECOMPOSED), list(_UNDECOMPOSED.values()))


def _words(subject: str) -> list[str]:
    """In the order of speech, without a title: "Vesk, Dr. Odrun" gives Odrun, Vesk."""
    name = _unaccented(pl.Series([subject]))[0].strip()
    if turned := re.fullmatch(r"([^\s,]+), (?!(?:Inc|Ltd|LLC|Jr|Sr)\b)([^,]+)", name):
        name = f"{turned[2]} {turned[1]}"
    return re.findall(f"{_ALPHANUMERIC}+", re.sub(rf"^{_TITLE}\.? (?=\S+ \S)", "", name))


def _spellings(word: str, subject: str) -> str:
    """Müller is also written Mueller."""
    has_umlaut = re.search("[äöüøå]", subject, re.IGNORECASE)
    return re.sub("(?i)([aou])e?" if has_umlaut else "(?i)([aou])e", r"\1e?", word.lower())


def _plain_name(words: list[str]) -> re.Pattern[str]:
    name = f"{_GAP}+".join(words)
    # Scripts without spaces have no word boundaries to respect.
    if _NO_SPACES.search(name):
        return re.compile(f"{_GAP}*".join(words), re.IGNORECASE)
    return re.compile(f"(?<!{_ALPHANUMERIC}){name}(?!{_ALPHANUMERIC})", re.IGNORECASE)


def _personal_name(words: list[str], subject: str) -> re.Pattern[str]:
    """Odrun Vesk, odrun_vesk, OdrunVesk, Odrun M. Vesk, and Vesk, Odrun."""
    first, *middle, last = (f"(?i:{_spellings(word, subject)})" for word in words)
    between = "".join(f"(?:(?:{word}|(?i:{plain[0]})){_GAP}*)?" for word, plain in zip(middle, words[1:], strict=False))
    between = between or r"""(?:(?<= )(?:[A-Z]\.? ?){1,3}|(?<= )["“(]?[A-Z][a-z]+["”)]? )?"""
    turned = f"{last}(?:, ?|[ _.-]){first}"
    # "Talia Vesk, Odrun Quorne" lists two other people.
    return re.compile(
        f"(?<!{_LETTER})(?:{first}{_GAP}*{between}{last}|{turned}(?! [A-Z][a-z])|(?<![a-z] ){turned})(?!{_LETTER})"
    )
