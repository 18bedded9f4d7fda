"""Displaying a widget together with a fallback for when its kernel has gone."""

from typing import Any

import ipywidgets as widgets
from IPython.display import display


def display_with_fallback(
    widget: Any, fallback: dict[str, str], metadata: dict[str, Any] | None = None
) -> None:
    """Display ``widget``, and below it the MIME bundle ``fallback``, which has ``text/html``.

    A saved notebook keeps a reference to a widget but not its state. So the fallback is a separate
    output, which the live widget hides. It hides in turn JupyterLab's error for a dead widget.
    """
    fallback_class, live_class = f"still-{widget.model_id}", f"alive-{widget.model_id}"
    style = f"<style>.{fallback_class} {{display: none}}</style>"
    box = widgets.VBox([widget, widgets.HTML(style, layout={"display": "none"})])
    box.add_class(live_class)
    view = {"model_id": box.model_id, "version_major": 2, "version_minor": 0}
    display({"application/vnd.jupyter.widget-view+json": view}, raw=True)
    dead_widget = f".jp-OutputArea-child:has(+ * .{fallback_class}):not(:has(.{live_class}))"
    html = f"<style>{dead_widget} {{display: none}}</style>"
    html += f'<div class="{fallback_class}">{fallback["text/html"]}</div>'
    display(fallback | {"text/html": html}, metadata=metadata, raw=True)
