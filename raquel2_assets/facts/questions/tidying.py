"""A source question, tidied and split until each part stands alone, or the reason why it cannot."""

import re
import tomllib
from pathlib import Path

from raquel2_assets.english.lexicon import AUXILIARIES, FUNCTION_WORDS, PREPOSITIONS, QUESTION_WORDS, listed
from raquel2_assets.english.morphology import can_be, in_dictionary, is_only_verb, is_plural, singular, verb_tags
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
_MAX_NOUN_WORDS = 6
_ASKS = r"(?:(?:in|on|at|by|from|to|for|with) )?(?:what|whom?|when|where|why|how|which)\b"
_AUXILIARY = "|".join(sorted(AUXILIARIES))
_NEXT_QUESTION = re.compile(
    rf"(?:(?<!between),? and |, (?=.*, and {_ASKS})|\? (?:and )?)"
    rf"(?={_ASKS}(?:(?: [\w-]+){{0,4}} (?:{_AUXILIARY})\b|(?: [\w-]+){{0,2}}\?$)|(?<=, and ){_ASKS})",
    re.IGNORECASE,
)
_NOUNS = r"[a-z][a-z ,-]*? and [a-z][a-z -]*?"
_JOINED_NOUNS = (
    re.compile(
        rf"(?P<wh>What|Who) (?P<be>is|are|was|were) (?P<owner>his|her|its|their|[^,]+?['’]s?) "
        rf"(?P<nouns>{_NOUNS})(?P<rest>)\?"
    ),
    re.compile(
        rf"(?P<wh>What|Who) (?P<be>is|are|was|were) (?P<owner>the) (?P<nouns>{_NOUNS})"
        r"(?P<rest> (?:of|for|(?:associated|linked|registered|recorded) (?:with|to|for)) (?:the )?[^a-z].*)\?"
    ),
    re.compile(rf"(?P<wh>What|Which) (?P<nouns>{_NOUNS})(?P<rest> (?:{_AUXILIARY}) .*)\?"),
)
_FURTHER_NOUNS = re.compile(
    r"(.+), (?:including|along with|as well as) ((?:his|her|its|their) .+)"
    r"|(Wh\w+ (?:is|was|are|were) [^,]+?['’]s? [a-z -]+?),? and ((?:the|his|her|its|their) [a-z -]+)"
)
_NOUN_SEPARATOR = re.compile(r"(?:,? and |, )(?:(?:the|his|her|its|their) )?")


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
    if options := PATTERNS["options"].search(text):
        text = _without_options(text, options)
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


def _without_options(text: str, found: re.Match[str]) -> str:
    """ "Which of these is mined in Peru?" still asks something without its options; most others do not."""
    before, after = text[: found.start()], text[found.end() :]
    following = "".join(re.findall(r"[\w-]+|\S", after)[:1])
    # "Which of these rivers is longest?" is not about all rivers.
    names_a_class = following[:1].isalnum() and following not in FUNCTION_WORDS and not is_only_verb(following)
    needs_them = PATTERNS["needs_options"].search(text) or PATTERNS["membership"].match(after)
    if names_a_class or needs_them or PATTERNS["options"].search(after):
        raise NoFactError("the question picks from options that are gone")
    return f"{before}{'What' if found[0][0] == 'W' else 'what'}{after}"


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


def split_question(question: str) -> list[str]:
    """The parts may keep pronouns that point to the first."""
    if both := re.fullmatch(r"(When|Where|Who|How) and (when|where|why|how) (.+)", question):
        return [f"{both[1]} {both[3]}", f"{both[2].capitalize()} {both[3]}"]
    parts = [part.rstrip(" ,?") for part in _NEXT_QUESTION.split(question)]
    if further := _FURTHER_NOUNS.fullmatch(parts[-1]):
        nouns = re.split(r",? and |, ", further[2] or further[4])
        parts[-1:] = [
            further[1] or further[3],
            *(f"{'who' if noun.split()[-1] in listed('person_nouns') else 'what'} is {noun}" for noun in nouns),
        ]
    if len(parts) > 1 and not re.match(_ASKS, parts[0], re.IGNORECASE):
        return [question]
    questions = [f"{part[0].upper()}{part[1:]}?" for part in parts] if parts[1:] else [question]
    return [single for part in questions for single in _by_noun(part)]


def _by_noun(question: str) -> list[str]:
    """ "What are X's role and phone number?" asks for a role and for a phone number."""
    found = next(filter(None, (pattern.fullmatch(question) for pattern in _JOINED_NOUNS)), None)
    if " and " not in question or not found:
        return [question]
    nouns = [noun.split() for noun in _NOUN_SEPARATOR.split(found["nouns"])]
    if not all(
        0 < len(noun) <= _MAX_NOUN_WORDS and FUNCTION_WORDS.isdisjoint(set(noun) - {"of", "the", "most"})
        for noun in nouns
    ):
        return [question]
    *first, last = nouns
    # "the home and work addresses"
    if all(len(noun) == 1 for noun in first) and len(last) > 1:
        if is_plural(last[-1]) and not is_plural(first[0][0]):
            nouns = [[*noun, singular(last[-1])] for noun in (*first, last[:-1])]
        elif can_be(first[0][0], "ADJ") and first[0][0] not in listed("role_nouns"):
            return [question]
    if "owner" not in found.groupdict():
        return [f"{found['wh']} {' '.join(noun)}{found['rest']}?" for noun in nouns]
    verbs = ("is", "are") if found["be"] in ("is", "are") else ("was", "were")
    return [
        f"{found['wh']} {verbs[is_plural(noun[-1])]} {found['owner']} {' '.join(noun)}{found['rest']}?"
        for noun in nouns
    ]
