"""Users' measurements on their way into a project."""
