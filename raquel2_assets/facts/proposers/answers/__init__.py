"""The value that answers a row's own question: bare, certain from its form, in a settled frame, or from the reader."""
