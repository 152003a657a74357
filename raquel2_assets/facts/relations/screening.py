"""Values that would make a wrong question look fine: a stray verb, part of a list, a phrase cut from its sense."""

import re
from collections import Counter
from itertools import pairwise

from raquel2_assets.english.lexicon import ARTICLES, AUXILIARIES, BE, FUNCTION_WORDS, listed
from raquel2_assets.english.morphology import can_be, is_adverb, is_finite, is_only_verb, verb_tags
from raquel2_assets.english.tokens import SLOT, Token, tokenize
from raquel2_assets.facts.questions.asked import Asked
from raquel2_assets.facts.questions.tidying import PATTERNS
from raquel2_assets.facts.relations.clauses import BRIEF, Sentence, read_sentences
from raquel2_assets.facts.relations.statements import Group, Statement
from raquel2_assets.facts.relations.typed_spans import Found

_MIN_PEERS = 3
_MAX_PHRASE_TOKENS = 14
_MAX_TERSE_WORDS = 3
_BREAKS = frozenset(",;:()—–")
_ITEM = r"(?:[\w-]+ ){0,2}[\w-]+"
_ITEMS_AFTER = re.compile(rf", (?:an? )?(?P<next>{_ITEM})(?:, {_ITEM})*,? and {_ITEM}\.?$")
_ITEMS_BEFORE = re.compile(rf"\w, (?P<next>{_ITEM})(?:,|,? and) $")


def doubt(statement: Statement, usual: str | None, lone: bool) -> str | None:
    """Why the value is not to be trusted. `usual` is the family of the other answers, if they have one."""
    answer, asked, (start, end) = statement.row.answer, statement.asked, statement.found
    if lone and (reason := _open_ended(statement)):
        return reason
    if not any(map(str.isalnum, answer[:start] + answer[end:])):
        return None
    if PATTERNS["superseded"].match(answer, end) and not re.search(r"\b(?:was|were|did)\b", statement.shape):
        return "the answer gives a former value beside the present one"
    if _is_part_of_list(statement):
        return "the answer is a list that could not be read whole"
    if statement.form.family != "anything" or statement.form.sort in ("season", "period", "time_of_day"):
        return None
    suspect = lone or usual or any(map(verb_tags, statement.value.split()[-1:]))
    sentence = _sentence(statement) if suspect else None
    if sentence is None or sentence.verb is None:
        return None
    if _is_stray_verb(sentence, statement.found, asked, lone):
        return "the answer has no value of the kind asked for"
    if usual and statement.value.islower() and not any(map(str.isdigit, statement.value)):
        return "the value is unlike the other answers to this question"
    if lone and _loses_sense(sentence, statement):
        return "the answer is an account that no one phrase sums up"
    return None


def usual_family(group: Group) -> str | None:
    """Names, amounts or times, where nearly all of the answers are."""
    counts = Counter(statement.form.family for statement in group.statements)
    typed = counts.total() - counts.pop("anything", 0)
    return counts.most_common(1)[0][0] if typed >= max(_MIN_PEERS, 0.75 * len(group.statements)) else None


def _sentence(statement: Statement) -> Sentence | None:
    sentences = read_sentences(statement.row.answer, statement.placed.subject, statement.asked)
    return next((sentence for sentence in sentences if sentence.tokens[-1].end > statement.found.start), None)


def _inside(sentence: Sentence, found: Found) -> range:
    inside = sentence.touched_by(*found)
    return range(inside[0], inside[-1] + 1) if inside else range(1)


def _is_part_of_list(statement: Statement) -> bool:
    answer, (start, end) = statement.row.answer, statement.found
    if statement.form.family in ("number", "time", "identifier"):
        return False
    if more := PATTERNS["list_goes_on"].match(answer, end):
        # A name "together with a small team" is still the only name.
        return statement.value.islower() or not re.match(r" (?:an?|his|her|its|their) [a-z]", answer[more.end() :])
    beside = _ITEMS_AFTER.match(answer, end) or _ITEMS_BEFORE.search(answer, 0, start)
    word = beside["next"].split()[0] if beside else "and"
    opens_item = not (word.lower() in FUNCTION_WORDS or is_only_verb(word) or word.endswith("ly"))
    return opens_item and statement.form.family != "place"


def _is_stray_verb(sentence: Sentence, found: Found, asked: Asked, lone: bool) -> bool:
    """ "You'll find it there" gives no "find". "It was cancelled" answers a question on status, but none on a date."""
    inside = _inside(sentence, found)
    words = [token.text for token in sentence.tokens[inside.start : inside.stop] if not is_adverb(token.low)]
    if len(words) != 1 or not (tags := verb_tags(words[0])):
        return False
    before = next((token.low for token in sentence.tokens[: inside.start][::-1] if not is_adverb(token.low)), "")
    if "VB" in tags and before in AUXILIARIES - BE - {"has", "have", "had"} | {"you", "we", "they", "i"}:
        return True
    in_verb = before in BE | AUXILIARIES and bool(tags & {"VBN", "VBG"})
    # "Where does it stand?" asks for no place, as only other answers can show.
    typed = asked.want not in ("anything", "explanation") and (lone or asked.want != "place")
    return typed and (in_verb or is_only_verb(words[0]))


def _loses_sense(sentence: Sentence, statement: Statement) -> bool:
    """With no other answers to go by, a phrase is cut from a sentence only where little else is said."""
    asked, inside, tokens = statement.asked, _inside(sentence, statement.found), sentence.tokens
    last, rest = tokens[inside[-1]].low, range(inside.stop, len(tokens))
    goes_on = bool(rest) and tokens[rest[0]].is_word and any(sentence.is_new[at] for at in rest)
    unfinished = not can_be(last, "NOUN") and (can_be(last, "ADJ") or is_adverb(last) or bool(verb_tags(last)))
    if inside.start == sentence.verb:
        return goes_on and any(token.text == "," for token in tokens[inside.stop :])
    if goes_on and (unfinished or tokens[rest[0]].low in listed("modals") | {"than"}):
        return True
    verb = sentence.verb or 0
    # "The light summed over all colours" is a definition, and has no main verb.
    defines = sentence.is_new[verb] and "VBN" in verb_tags(tokens[verb].text) and not sentence.mentions_subject
    if defines and tokens[0].low in ARTICLES and statement.shape.startswith(("What is ", "What are ")):
        return True
    pointed = len(asked.concepts) <= BRIEF and asked.concepts and not asked.open_ended
    left = sum(new for at, new in enumerate(sentence.is_new) if at not in inside and at > verb)
    return left > 0 and not pointed and (goes_on or not asked.head)


def _open_ended(statement: Statement) -> str | None:
    """ "Kestrels..." and "Growers should..." can go on in any number of true ways."""
    shape, value = statement.shape, tokenize(statement.value)
    if shape.startswith("What is described here") and any(token.low in AUXILIARIES for token in value):
        return "the text is no question, and the answer names nothing that it describes"
    if not shape.endswith("...") or statement.form.family != "anything":
        return None
    stem = tokenize(statement.row.question)
    words = [token.low for token in stem if token.is_word and not is_adverb(token.low)]
    any_action = words[-1:] and words[-1] in listed("modals")
    no_verb = (shape == f"{SLOT}..." and len(words) < _MAX_TERSE_WORDS) or not _has_verb(stem)
    if any_action or (no_verb and len(value) > _MAX_TERSE_WORDS):
        return "the stem can be completed in many ways"
    return None


def _has_verb(tokens: list[Token]) -> bool:
    return any(
        token.low in AUXILIARIES or (before.is_word and (is_finite(token.text) or is_only_verb(token.text)))
        for before, token in pairwise(tokens)
    )


def whole_phrase(statement: Statement) -> Found:
    """A brief answer to a one-off question keeps what qualifies its value: "29 lunar days", "just after 1066"."""
    answer, found = statement.row.answer, statement.found
    if not any(map(str.isalnum, answer[: found.start] + answer[found.end :])):
        return found
    sentence = _sentence(statement)
    exact = statement.form.family == "identifier" or statement.asked.want == "person"
    if exact or sentence is None or sentence.verb is not None:
        return found
    tokens, inside = sentence.tokens, _inside(sentence, found)
    first = max((at + 1 for at in range(inside.start) if tokens[at].text in _BREAKS), default=0)
    stop = next((at for at in range(inside.stop, len(tokens)) if tokens[at].text in _BREAKS), len(tokens))
    before = [at for at in range(first, inside.start) if tokens[at].low not in listed("approximators")]
    after = [at for at in range(inside.stop, stop) if tokens[at].low not in listed("approximators")]
    if any(token.text == SLOT for token in sentence.masked[: inside.start]):
        return found
    if stop - first > _MAX_PHRASE_TOKENS or any(_may_be_verb(tokens, at) for at in before):
        return found
    bounds = any(tokens[at].low in ("before", "after", "within", "until") for at in before)
    # A translation may well begin with "from".
    if bounds or (before and not statement.asked.concepts.isdisjoint(("mean", "translate"))):
        return Found(tokens[first].start, tokens[stop - 1].end)
    qualified = statement.form.family in ("number", "time") and any(sentence.is_new[at] for at in before)
    start = tokens[first].start if qualified else tokens[inside.start].start
    # "3 times longer" is not 3, though the question has both words.
    no_unit = statement.form.type == "number" and not (statement.form.unit or statement.asked.counting)
    goes_on = any(sentence.is_new[at] or (no_unit and tokens[at].text == "times") for at in after)
    end = tokens[stop - 1].end if goes_on else tokens[inside[-1]].end
    return Found(min(start, found.start), max(end, found.end))


def _may_be_verb(tokens: list[Token], at: int) -> bool:
    word = tokens[at].low
    return word not in FUNCTION_WORDS and (is_finite(word) if at else is_only_verb(word))
