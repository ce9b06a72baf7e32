"""What follows from a project's facts: models, checks and predictions."""
