"""From rows of cells to a table with a row per sample: its header, its orientation, and the sheets that join it."""
