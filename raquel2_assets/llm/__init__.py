"""One interface to language models, its back ends, and the cache of replies."""
