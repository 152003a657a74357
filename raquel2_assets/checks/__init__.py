"""The asset checks, as plain functions. A failed `@correctness` check blocks the release; a `@quality` check warns."""
