"""What the name of a column says: its spelling, its unit and its kind."""
