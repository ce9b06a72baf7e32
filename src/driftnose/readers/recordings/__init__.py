"""Time series as instruments write them, and their features."""
