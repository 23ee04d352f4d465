"""The playground, wherever it is shown: on its own page, in the talk, and for a run."""
