"""Which rows are not in English. Fact extraction and the question templates know no other language."""

import polars as pl

_NAMES = {
    **{"ar": "Arabic", "cs": "Czech", "da": "Danish", "de": "German", "el": "Greek", "en": "English", "es": "Spanish"},
    **{"fa": "Persian", "fi": "Finnish", "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian"},
    **{"id": "Indonesian", "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch", "pl": "Polish"},
    **{"pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish", "th": "Thai", "tr": "Turkish"},
    **{"uk": "Ukrainian", "vi": "Vietnamese", "zh": "Chinese"},
}
# Words that no other language of the list has. They settle nearly every English row, so the model is seldom loaded.
_ENGLISH = (
    r"(?i:^\W*the\b|\b(?:what|which|whom?|whose|where|when|why|how|does|did)(?:s\b|\b))"
    r"|\b(?:the|and|with|this|that|from|were|you|your|his|she|is an?|have|been)\b"
)
_PLAIN_WORD = r"\b\p{Ll}{2,}\b|\p{Lo}"
"""Not a name, which says nothing of the language."""
_FEWEST_WORDS = 2
_MOST_ENGLISH = 0.002
"""The probability of English below which a row is taken to be in another language."""


def other_languages(qa: pl.DataFrame) -> pl.Series:
    """The language of each row, or null where it is or may be English."""
    text = pl.concat_str("question", "answer", separator=" ")
    unsure = ~pl.col("question").str.contains(_ENGLISH) & (text.str.count_matches(_PLAIN_WORD) >= _FEWEST_WORDS)
    texts = qa.select(pl.when(unsure).then(text.str.head(500))).to_series()
    if texts.is_null().all():
        return texts

    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(_NAMES))

    ranks = {row: identifier.rank(row) for row in texts.drop_nulls().unique()}
    # Names blur a short row, so one sure row lets the others of its language through.
    sure = {ranked[0][0] for ranked in ranks.values() if dict(ranked)["en"] < _MOST_ENGLISH}
    found = {row: _NAMES[ranked[0][0]] for row, ranked in ranks.items() if ranked[0][0] in sure}
    return pl.Series(map(found.get, texts), dtype=pl.String)
