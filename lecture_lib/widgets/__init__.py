"""Interactive outputs: sliders, the game, the proof editor and practice problems."""
