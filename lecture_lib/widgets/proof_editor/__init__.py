"""The proof editor. Only ``widget`` needs more than NumPy: the rest also runs in the page."""
