"""Each kernel of the book's build runs this file first, because PYTHONSTARTUP names it."""

from site_outputs import register_formatters

register_formatters()
