"""Facts read by a language model."""
