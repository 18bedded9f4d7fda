"""The environment variables that the book's build sets for its kernels."""

#: If set, a false check raises ``AssertionError``. The tests set it too.
STRICT_VARIABLE = "LECTURE_LIB_STRICT"
#: If set, no kernel will serve the outputs, so ``explore`` draws every frame in advance.
STATIC_VARIABLE = "LECTURE_LIB_STATIC"
