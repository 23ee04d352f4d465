"""From tables and the user's choices to a Recipe. These functions change nothing and write no notes."""
