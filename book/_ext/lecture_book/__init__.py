"""The book's Sphinx extension: its boxes, folds and captions, and a site that needs no network."""

import os
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from lecture_book import (
    assets,
    chapters,
    checks,
    execution,
    figures,
    formulas,
    homework,
    launch,
    markup,
    places,
    predictions,
    printing,
)
from lecture_lib.show.environment import STATIC_VARIABLE, STRICT_VARIABLE


def setup(app: Sphinx) -> dict[str, Any]:
    # The chapters' kernels inherit these.
    os.environ[STATIC_VARIABLE] = os.environ[STRICT_VARIABLE] = "1"
    os.environ["PYTHONSTARTUP"] = str(Path(__file__).parents[1] / "kernel_startup.py")
    app.connect("config-inited", launch.repository_links)
    app.connect("config-inited", printing.style, priority=900)
    app.connect("source-read", chapters.read)
    for transform in (markup.Boxes, markup.Solutions, markup.Captions, markup.Ledgers):
        app.add_transform(transform)
    app.add_transform(figures.Pictures)
    app.add_transform(formulas.Numbers)
    app.add_transform(launch.RunButton)
    for for_the_site in (predictions.Answers, checks.Checks, places.Mentions, formulas.Flowing):
        app.add_post_transform(for_the_site)
    for for_print in (formulas.Printed, printing.Anchors, printing.Tables, printing.Statements):
        app.add_post_transform(for_print)
    for part in (assets, execution, homework):
        part.setup(app)
    return {"parallel_read_safe": True}
