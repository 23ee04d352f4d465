"""What the text in a cell means, whichever format it came from."""
