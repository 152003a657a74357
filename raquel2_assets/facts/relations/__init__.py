"""Relations that no one declared: found from questions, or described from their names."""
