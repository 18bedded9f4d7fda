"""The game under a kernel."""

import numpy as np
import pandas as pd
import pytest

import lecture_lib as ll


def test_the_game_reveals_only_what_was_clicked_until_the_end():
    game = ll.play([[0.125, 0.75], [0.375, 0.5]])
    game.buttons[1].click()
    assert game.report.value.startswith("Round 1: arm 1 cost you 0.75.")
    assert "0.125" not in game.report.value
    game.buttons[1].click()
    game.buttons[0].click()  # after the last round
    assert "Your regret is 0.75." in game.report.value
    assert all(button.disabled for button in game.buttons)
    game.start_game()
    assert "0 of 2 rounds" in game.report.value


def test_restarting_draws_new_losses():
    tables = iter([[[0, 1]], [[0.5, 0.25, 1]]])
    game = ll.play(lambda: next(tables))
    game.restart_button.click()
    game.buttons[1].click()
    assert "arm 1 cost you 0.25" in game.report.value
    assert len(game.buttons) == 3

    table = np.random.default_rng(0).random((30, 3))
    game = ll.play(table)
    assert np.array_equal(game.losses.table, table)
    game.restart_button.click()
    assert not np.array_equal(game.losses.table, table)  # by chance, once in 30! × 3! times
    assert sorted(game.losses.table.sum(axis=0)) == pytest.approx(sorted(table.sum(axis=0)))


def test_arm_names_are_escaped():
    game = ll.play(pd.DataFrame([[0, 1]], columns=["<script>", "b"]))
    assert "&lt;script&gt;" in game.report.value
