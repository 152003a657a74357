"""Values that need no model: a bare answer, the only one of its form, or all that a sentence adds to its question."""

import re
from itertools import pairwise

from raquel2_assets.english.entities import Entity
from raquel2_assets.english.lexicon import (
    AUXILIARIES,
    BE,
    FUNCTION_WORDS,
    NAME_PARTICLES,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    listed,
)
from raquel2_assets.english.morphology import can_be, is_adverb, is_finite, is_only_verb, is_plural, verb_tags
from raquel2_assets.english.tokens import Token, tokenize
from raquel2_assets.facts.proposers.answers.context import Context
from raquel2_assets.facts.proposers.answers.lists import is_partial
from raquel2_assets.facts.proposers.answers.widening import TYPES_WANTED, settle_span, without_wrapping
from raquel2_assets.facts.questions.tidying import PATTERNS, NoFactError
from raquel2_assets.facts.relations.statements import Answer, Found
from raquel2_assets.facts.subjects.placement import RELATIONSHIP

_IMPERATIVES = frozenset({"try", "ask", "call"})
MAX_BARE_WORDS = 16
_ANSWERS_SAMPLED, _FEWEST_TO_SHOW_STYLE, _MOST_SENTENCES_IF_BARE = 500, 20, 0.4
"""Of MMLU's answers about a quarter might be clauses, and of a chat corpus's nearly all."""
_MAX_WORDS_WITH_SUBJECT = 8
_MAX_OTHER_NEW_WORDS = 3
"""Beside a value that its form picks out."""
_ASIDE = re.compile(
    r", (?:which|who|where|though|although|but|so|according|with|from|after|since|making|including|not|just|near)\b"
    r"|\s[-–—]\s(?=[a-z]|I\b)|—"
)
_CLAUSE_END = re.compile(
    r"[,;] (?=(?:which|who|whose|whom|where|while|though|although|but|so|as|an?|the|both|with|known|[a-z]+ing)\b)"
    r"|,? and (?=(?:his|her|their|its|he|she|it|they|the|can|is|was|has)\b)|\s[-–—]\s(?=[a-z])|—"
)
_LEADING = re.compile(
    r"(?:(?:only(?! the)|just(?! over| under| after| before)|mostly|mainly|usually|probably|currently|(?:way )?back) )?"
    r"(?:(?:in|on|at|by|from|with|aged?) )?(?:(?:about|around|approximately|roughly) (?=[$£€]?\d))?(?=\S)",
    re.IGNORECASE,
)


def answers_are_bare(answers: list[str]) -> bool:
    """Whether a corpus answers in phrases, so that one which might be a sentence is most likely not."""
    sample = answers[:: len(answers) // _ANSWERS_SAMPLED + 1]
    sentences = sum(_may_be_clause(tokenize(answer[:200])) for answer in sample)
    return len(sample) >= _FEWEST_TO_SHOW_STYLE and sentences < _MOST_SENTENCES_IF_BARE * len(sample)


def bare_answer(context: Context, usually_bare: bool) -> Answer | None:
    """The whole answer, where it is a phrase and no sentence about the subject."""
    asked, text, tokens = context.asked, context.text, context.tokens
    if not (context.is_brief and context.question.alone and _is_phrase(context, usually_bare and context.start == 0)):
        return None
    end = closing.start() if (closing := PATTERNS["answer_closing"].search(text, context.start)) else context.end
    found = without_wrapping(text, Found(context.start, end))
    value = text[slice(*found)]
    is_list = value.count(",") + value.count(";") > 2
    if len(value.split()) > (2 * MAX_BARE_WORDS if is_list else MAX_BARE_WORDS):
        raise NoFactError("the answer is a long explanation")
    if asked.completion and _is_open_stem(context, len(value.split())):
        raise NoFactError("the stem can be completed in many ways")
    identifiers = [entity for entity in context.entities if entity.type == "identifier"]
    new = [token for token in tokens if context.is_new(token) and token.low not in _IMPERATIVES]
    if len(identifiers) == 1 and not _outside(new, identifiers[0]):
        return Answer(Found(*identifiers[0][:2]), "answer")
    keeps_opening = asked.completion or asked.want == "explanation" or asked.concepts & {"mean", "translate"}
    if not keeps_opening:
        if _ASIDE.search(value):
            return None
        is_title = _in_title_case(tokens) and len(tokens) > 2 and asked.want not in ("place", "time", "year")
        leading = None if is_title and not value.startswith("By ") else _LEADING.match(value)
        if leading and " to " not in value and not (is_title and asked.head in listed("titled_nouns")):
            found = Found(found.start + leading.end(), found.end)
        found = _without_article(context, found)
        words = context.within(*found)
        if asked.counting and len(words) == 2 and words[1].is_content and not context.is_new(words[1]):
            found = Found(found.start, words[0].end)  # "Twelve ferries"
    return Answer(found, "answer", partial=is_partial(context, found))


def _is_open_stem(context: Context, value_words: int) -> bool:
    """ "Kestrels..." and "Growers should..." can go on in any number of true ways."""
    stem = [token for token in tokenize(context.question.text) if token.is_word and not is_adverb(token.low)]
    has_verb = any(token.low in AUXILIARIES or is_finite(token.text) or is_only_verb(token.text) for token in stem[1:])
    is_open = stem[-1].low in listed("modals") or (value_words > 3 and (len(stem) < 3 or not has_verb))
    return is_open and context.question.shape.endswith("...") and not context.entities


def _is_phrase(context: Context, usually_bare: bool) -> bool:
    asked, tokens, words = context.asked, context.tokens, [token for token in context.tokens if token.is_word]
    names_subject, has_verb = context.names_subject(words), _has_verb(tokens)
    restates = context.echo(words) >= 0.5 and len(words) > 3 and (names_subject or bool(has_verb and asked.concepts))
    if asked.completion:
        return not (restates and names_subject and has_verb)
    if words[0].low in ("because", "to") and asked.want == "explanation":
        return True
    if names_subject and len(words) > _MAX_WORDS_WITH_SUBJECT:
        return False
    if _in_title_case(tokens):
        return not (has_verb and (names_subject or restates or words[0].low in PRONOUNS - {"them", "me", "us"}))
    if restates or any(token.text in ":?" for token in tokens):
        return False
    # An answer that opens with a name from its question goes on to say something of it.
    given = [entity for entity in context.all_entities[:1] if entity not in context.entities]
    opens_with_given = any(entity.start <= context.start + 1 and entity.type == "title" for entity in given)
    opens_with_subject = context.text.startswith(f"{context.question.placed.subject} ", context.start)
    if len(words) > 3 and (opens_with_given or opens_with_subject):
        return False
    if usually_bare:
        return not has_verb or (asked.want in ("explanation", "anything") and not context.refers_to_subject(words[:1]))
    return not _may_be_clause(tokens)


def _in_title_case(tokens: list[Token]) -> bool:
    words = [token for token in tokens if token.is_word]
    small = FUNCTION_WORDS | NAME_PARTICLES
    plain = all(not token.text.islower() or token.low in small for token in words) and not words[-1].text.islower()
    # "Holt is in Tessaly" has as many capitals as a title.
    return plain and not any(one.low in AUXILIARIES and other.text.islower() for one, other in pairwise(words))


def _may_be_clause(tokens: list[Token]) -> bool:
    """Most verbs can be nouns too. A wrong Yes only sends the answer on to the reader."""
    words = [token for token in tokens if token.is_word]
    if _has_verb(tokens):
        return True
    if len(words) < 3:
        return False
    is_imperative = "VB" in verb_tags(words[0].low) and len(words) > 3
    if is_imperative or any(word.low in PRONOUNS | POSSESSIVES for word in words):
        return True
    if is_only_verb(words[-1].text) and is_finite(words[-1].text) and is_plural(words[-2].low):
        return True
    tokens = [token for token in tokens if not is_adverb(token.low)]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        may_be_verb = before.is_content and verb_tags(token.text) & {"VB", "VBZ", "VBD"} and token.is_content
        opens_adjunct = before.text == "," and token.low in PREPOSITIONS
        if opens_adjunct or (may_be_verb and after.low not in ("of", "and", "or", ",", ";", ".", "(")):
            return True
    return False


def _has_verb(tokens: list[Token]) -> bool:
    """Whether these are plainly a clause."""
    if len(tokens) > 2 and tokens[0].low in PRONOUNS | POSSESSIVES | _IMPERATIVES:
        return True
    if len(tokens) > 3 and "VB" in verb_tags(tokens[0].low) and tokens[1].low in ("it", "them", "to", "the"):
        return True
    tokens = [token for token in tokens if not is_adverb(token.low)]
    for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], None], strict=False):
        is_contracted = token.low == "'s" and after and after.low in ("a", "an")
        after_pronoun = before.low in ("he", "she", "they", "it") and verb_tags(token.text)
        if token.text in AUXILIARIES or is_contracted or after_pronoun:
            return True
        takes_more = after and after.is_word and after.low not in ("of", "and", "or")
        after_noun = before.is_content and not before.text[0].isdigit()
        surely = not can_be(token.text, "NOUN") or not before.text.islower() or (after and not after.is_content)
        if takes_more and after_noun and is_finite(token.text) and surely:
            return True
    return False


def _without_article(context: Context, found: Found) -> Found:
    article, *rest = context.text[slice(*found)].split(" ")
    if article.lower() not in ("a", "an", "the") or not rest or len(rest) > 5:
        return found
    # "The Hague" and "A Quiet Year" keep theirs, and "A positive" has none.
    is_letter = article == "A" and (rest[0] in ("and", "or") or (len(rest) == 1 and _is_no_noun(rest[0])))
    if is_letter or (article.istitle() and rest[0][:1].isupper() and context.asked.want not in ("place", "name")):
        return found
    return Found(found.start + len(article) + 1, found.end)


def _is_no_noun(word: str) -> bool:
    return can_be(word.lower(), "ADJ") or is_plural(word) or not word.isalpha() or word in ("plus", "minus")


def certain_answer(context: Context) -> Answer | None:
    """The only new value of the form asked for, or the only new phrase of a clause that restates the question."""
    if context.question.shape == RELATIONSHIP:
        return _relationship(context)
    asked, clause = context.asked, _answering_clause(context)
    if not clause or asked.is_vague or (asked.want == "explanation" and not context.is_brief):
        return None
    start, end = clause[0].start, clause[-1].end
    entities = [entity for entity in context.entities if start <= entity.start < end]
    fitting = [entity for entity in entities if entity.type in TYPES_WANTED.get(asked.want, ())]
    new = [token for token in clause if context.is_new(token)]
    span: Found | None = None
    if asked.want in ("time", "year", "number", "identifier"):
        rivals = [entity for entity in context.entities if entity.type in TYPES_WANTED[asked.want]]
        sole = len(fitting) == 1 and (len(rivals) == 1 or context.echo(clause) == 1)
        sole = sole and (context.is_brief or context.echo(clause) >= 0.5)
        if sole and len(_outside(new, fitting[0])) <= _MAX_OTHER_NEW_WORDS and context.refers_to_subject(clause):
            span = Found(*fitting[0][:2])
    elif not context.refers_to_subject(clause) or context.echo(clause) < 0.5:
        return None
    elif len(entities) == 1 and all(_links(context, token, entities[0]) for token in _outside(new, entities[0])):
        span = Found(*entities[0][:2])
    elif not entities and new and context.echo(clause) == 1:
        span = _closing_phrase(clause, new)
    try:
        return settle_span(context, span, "form") if span else None
    except NoFactError:
        return None


def _relationship(context: Context) -> Answer:
    """The reader would take "B is A's son" for an answer to "Who is A to B?"."""
    first, _, second = map(re.escape, context.question.placed.subject.partition(" to "))
    stated = rf"(?:{first}|He|She) (?:is|was) (?:{second}['’]s? ([a-z -]+)|(?:the|an?) ([a-z -]+) of {second})[.,]"
    if not (found := re.compile(stated).match(f"{context.text}.", context.start)):
        raise NoFactError("the answer does not give the relationship in the direction asked")
    return Answer(Found(*found.span(found.lastindex or 0)), "form")


def _answering_clause(context: Context) -> list[Token]:
    """The first, or the one that restates this part of a question."""
    clauses = []
    for start, end in context.sentences[: 1 if context.question.alone else None]:
        ends = (found.start() for found in _CLAUSE_END.finditer(context.text, start, end))
        outside = [at for at in ends if not any(entity.start < at < entity.end for entity in context.entities)]
        clauses += [context.within(low, high) for low, high in pairwise([start, *outside, end])]
    if context.question.alone:
        return clauses[0]
    echoes = [context.echo(clause) for clause in clauses]
    return clauses[echoes.index(max(echoes))] if max(echoes) >= 0.5 and echoes.count(max(echoes)) == 1 else []


def _outside(tokens: list[Token], entity: Entity) -> list[Token]:
    return [token for token in tokens if not (token.end > entity.start and token.start < entity.end)]


def _links(context: Context, token: Token, entity: Entity) -> bool:
    """Whether a new word before a name only leads up to it."""
    restating = token.text in listed("kind_nouns", "light_nouns")
    return token.end < entity.start and (restating or (is_only_verb(token.text) and context.asked.want != "anything"))


def _closing_phrase(clause: list[Token], new: list[Token]) -> Found | None:
    """The "red" of "The colour of X is red", where nothing else is new."""
    first, last = clause.index(new[0]), clause.index(new[-1])
    if first == 0 or any(token.is_word for token in clause[last + 1 :]) or last - first + 1 != len(new):
        return None
    if is_only_verb(new[0].text) or (clause[first - 1].low in BE and verb_tags(new[0].text) & {"VBN", "VBG"}):
        return None
    return Found(new[0].start, new[-1].end)
