"""The rules extractor: general English, steered by the cues of each relation."""
