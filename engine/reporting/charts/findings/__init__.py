"""Figures of what `engine.findings` finds. A mark that stands for a feature has its name as `customdata`."""
