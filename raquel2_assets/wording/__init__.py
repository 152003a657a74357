"""Answers, question variants, paraphrases and their screens."""
