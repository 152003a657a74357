"""A source question, tidied until it stands alone, or the reason why it cannot."""

import re
import tomllib
from pathlib import Path

from raquel2_assets.english.lexicon import AUXILIARIES, FUNCTION_WORDS, PREPOSITIONS, QUESTION_WORDS
from raquel2_assets.english.morphology import can_be, in_dictionary, is_plural, singular, verb_tags
from raquel2_assets.english.tokens import SLOT

MAX_CHARACTERS = 600

PATTERNS = {
    name: re.compile(pattern, re.I | re.X)
    for name, pattern in tomllib.loads((Path(__file__).parent / "patterns.toml").read_text(encoding="utf-8")).items()
}
_CONTRACTION = re.compile(r"(?<!['‘\"“])\b(what|who|where|when|how)(?:['’]s|s(?= \w))", re.IGNORECASE)
_NOTE_AFTER = re.compile(r"\? (\([^()?]+\))[.:]?$")
_WH = re.compile(rf"\b(?:{'|'.join(sorted(QUESTION_WORDS))})\b", re.IGNORECASE)
_LAST_SENTENCE = re.compile(r"(?:^|(?<=[a-z]{3}[.!?]) )(?!.*[a-z]{3}[.!?] )(.*)")


class NoFactError(Exception):
    """A row gives no fact; the message says why."""


def tidy_question(written: str) -> str:
    text = " ".join(written.replace(SLOT, " ").replace("**", "").replace("？", "?").split())
    if len(text) > MAX_CHARACTERS:
        raise NoFactError("the question is too long to ask again")
    text = _CONTRACTION.sub(r"\1 is", _in_sentence_case(PATTERNS["question_opening"].sub("", text)))
    text = PATTERNS["question_closing"].sub("", PATTERNS["reference_to_text"].sub("", text)).strip(" ,")
    text = _NOTE_AFTER.sub(r" \1?", re.sub(r"(?<=[a-z])(?=_{3})", " ", text))
    text = re.sub(r"^Count (?:the|all(?: the)?) (.+?)[.?]?$", r"What is the number of \1?", text)
    text = re.sub(r"^Can (?=[a-z]+ (?:contact|reach)\b)", "How can ", text)
    if request := PATTERNS["request"].match(text):
        text = _requested(text[request.end() :].rstrip(".?!"), text)
    if PATTERNS["options"].search(text):
        text = _without_options(text)
    if PATTERNS["odd_one_out"].search(text):
        raise NoFactError("the question picks from options that are gone")
    if not any(letter.isalnum() for letter in text):
        raise NoFactError("the question is empty")
    if PATTERNS["small_talk"].match(text) or (text.endswith("!") and not has_question_word(text)):
        raise NoFactError("the row is small talk")
    if any_of := PATTERNS["any_of"].fullmatch(text):
        # "Does X have any allergies?" is answered by naming them.
        text = f"What {any_of[4]} {any_of[1].lower()} {any_of[2]} {any_of[3]}?"
    first, *_ = text.split()
    if first.lower() in AUXILIARIES and first[1:].islower() and _is_closed(text):
        raise NoFactError(
            "the question offers its own answers" if " or " in text else "the question asks for Yes or No"
        )
    if PATTERNS["open_request"].match(text):
        raise NoFactError("the question asks for an explanation or for examples")
    return text


def _in_sentence_case(text: str) -> str:
    """Capitals say nothing of names in "What Is The Capital Of Peru?"."""
    first, *rest = text.split() or [""]
    if first.lower() not in QUESTION_WORDS or len(rest) < 2 or any(word[0].islower() for word in rest):
        return text

    def recased(found: re.Match[str]) -> str:
        word = found[0].lower()
        return word if in_dictionary(word) or word == "s" else found[0].capitalize() if text.isupper() else found[0]

    return f"{first.capitalize()} {re.sub(r'[A-Za-z]+', recased, ' '.join(rest))}"


def _is_closed(text: str) -> bool:
    # "Will Varga plays for which club?"
    return not re.search(r"\b(?:what|which \w+|whom?)\?$", text)


def _requested(thing: str, whole: str) -> str:
    """The question behind "Tell me ..." or "Name ..."."""
    words = thing.lower().split()
    if not words or words[0] in ("about", "more", "if", "whether"):
        return whole
    if words[0] in ("a", "an", "one", "two", "some"):
        several = words[0] in ("two", "some") or words[1:2] == ["few"]
        return f"What {'are' if several else 'is'} {thing}?" if re.search(r"\b(?:[Nn]ame|[Ll]ist) ", whole) else whole
    if words[0] in QUESTION_WORDS or (words[0] in PREPOSITIONS and QUESTION_WORDS.intersection(words[1:2])):
        return f"{thing}?"
    owned = re.split(r"['’]s ", thing.lower())[-1].split() if words[0] != "the" else words[1:]
    nouns = owned[: next((at for at, word in enumerate(owned) if word in FUNCTION_WORDS and at), len(owned))]
    # "the prizes won by"
    while nouns[1:] and is_plural(nouns[-2]) and verb_tags(nouns[-1]) & {"VBN", "VBG"}:
        nouns.pop()
    return f"What {'are' if nouns and is_plural(nouns[-1]) else 'is'} {thing}?"


def _without_options(text: str) -> str:
    """ "Which of the following bones is longest?" still asks something without its options; most others do not."""
    found = PATTERNS["options"].search(text)
    assert found
    before, after = text[: found.start()], text[found.end() :]
    if PATTERNS["needs_options"].search(text) or PATTERNS["options"].search(after):
        raise NoFactError("the question picks from options that are gone")
    words = re.findall(r"[\w-]+|\S", after)
    nouns = _leading_nouns(words)
    if not nouns and PATTERNS["membership"].match(after):
        raise NoFactError("the question picks from options that are gone")
    if not nouns:
        return f"{before}{'What' if found[0][0] == 'W' else 'what'}{after}"
    head, following = nouns[-1], words[len(nouns) : len(nouns) + 1]
    if not (following and (following[0] in ("are", "were", "have", "do") or _is_plural_verb(following[0]))):
        after = re.sub(rf"\b{re.escape(head)}\b", lambda _: singular(head), after, count=1)
    return f"{before}{found[0][:5]}{after}"


def _is_plural_verb(word: str) -> bool:
    return word not in FUNCTION_WORDS and "VB" in verb_tags(word) and "VBD" not in verb_tags(word)


def _leading_nouns(words: list[str]) -> list[str]:
    """The words up to a plural noun, where they open the text: "cranial nerves" of "cranial nerves is"."""
    for at, word in enumerate(words[:4]):
        if word in FUNCTION_WORDS or not word[0].isalnum():
            break
        if is_plural(word.lower()) and (can_be(word, "NOUN") or not verb_tags(word)):
            following = words[at + 1] if at + 1 < len(words) else "?"
            if "VBZ" not in verb_tags(word) or following in AUXILIARIES | PREPOSITIONS | {"?", "best"}:
                return words[: at + 1]
            return words[: at + 1] if verb_tags(following) & {"VBZ", "VBD"} or at else []
    return []


def is_stem(question: str) -> bool:
    """Whether the answer completes the text, rather than answering it."""
    if "__" in question:
        return True
    if question.endswith("?"):
        return False
    found = _LAST_SENTENCE.search(question)
    last = (found[1] if found else question).lower().replace(",", " , ").split()
    openers = [last[at + 1 :][:2] for at in (-1, *(at for at, word in enumerate(last) if word == ","))]
    asks = any(QUESTION_WORDS.intersection(two[:1] if two[0] not in PREPOSITIONS else two) for two in openers if two)
    unfinished = last[-1].rstrip(":.…") in FUNCTION_WORDS and question[-1] in ":.…"
    return not asks or unfinished or (last[0] in ("when", "where") and "," in last)


def has_question_word(text: str) -> bool:
    return bool(_WH.search(text))
