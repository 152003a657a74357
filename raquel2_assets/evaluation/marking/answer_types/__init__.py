"""Whether a reply is right, with one module for each kind of answer."""
