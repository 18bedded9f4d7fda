"""The slider, under a kernel and in the site."""

import re
from base64 import b64decode

import pytest
from fixtures import TABLE_A
from site_outputs import render_explorer, render_svg

import lecture_lib as ll
from lecture_lib.show.environment import STATIC_VARIABLE


def draw_regret(eta):
    return ll.figures.regret_curves({f"η = {eta}": ll.simulate(ll.Exp3(eta), TABLE_A)})


def capture_outputs(explorer, monkeypatch):
    outputs = []
    monkeypatch.setattr(
        "lecture_lib.widgets.display.display", lambda data, **_: outputs.append(data)
    )
    explorer._ipython_display_()
    return outputs


def test_moving_the_slider_redraws_the_figure(monkeypatch):
    explorer = ll.explore(draw_regret, "η", [0.1, 1.0, 5.0], start=1.0)
    widget, fallback = capture_outputs(explorer, monkeypatch)
    assert set(widget) == {"application/vnd.jupyter.widget-view+json"}
    assert set(fallback) == {"text/html", "image/png", "text/plain"}
    slider, image, _ = explorer.widget.children
    assert "η = 1.0" in image.value
    slider.index = 2
    assert "η = 5.0" in image.value


def test_still_may_differ_from_start_and_is_captioned(monkeypatch):
    explorer = ll.explore(draw_regret, "η", [0.1, 1.0, 5.0], still=5.0)
    assert "η = 0.1" in explorer.widget.children[1].value
    assert "η = 5.0" in capture_outputs(explorer, monkeypatch)[1]["text/html"]
    assert "slider: η = 5<" in render_svg(explorer.still)


def test_site_output_has_every_frame_and_escapes_markup(monkeypatch):
    monkeypatch.setenv(STATIC_VARIABLE, "1")
    bundle = render_explorer(
        ll.explore(draw_regret, "<script>", {"<script>": 0.1, "b": 1.0, "c": 5.0})
    )
    assert len(set(re.findall(r"(?s)<svg.*?</svg>", bundle["text/html"]))) == 3
    assert "<script>" not in bundle["text/html"]
    assert b64decode(bundle["application/pdf"]).startswith(b"%PDF")


def test_failing_frame_fails_the_cell_in_the_site(monkeypatch):
    monkeypatch.setenv(STATIC_VARIABLE, "1")
    with pytest.raises(ValueError, match="eta is -1"):
        ll.explore(draw_regret, "η", [0.1, -1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((draw_regret, "η", [0.1]), "two or more"),
        ((draw_regret, "η", [0.10001, 0.10002, 1]), "distinct to four digits"),
        ((draw_regret, "η", [0.1, 0.2], 0.3), "one of 0.1, 0.2"),
        ((draw_regret, "η", [0.1, 0.2], 0.1, 0.3), "still is 0.3"),
        ((lambda _: None, "η", [0.1, 0.2]), "draw returned a NoneType"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ll.explore(*arguments)
