"""Relations that a corpus does not declare, found from the shape of its questions."""
