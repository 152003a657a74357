"""General English: tokens, sentences, word classes, negation, names, dates, numbers and identifiers."""
