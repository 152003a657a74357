"""Facts from rows that no declared relation covers: the shape of a question is its relation."""
