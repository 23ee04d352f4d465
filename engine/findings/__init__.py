"""What the classes say of the features: markers and their tests, gene sets, and one feature or sample up close."""
