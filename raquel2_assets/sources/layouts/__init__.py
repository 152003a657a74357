"""One reader for each way that a corpus is laid out. `load.load_corpus` chooses among them."""
