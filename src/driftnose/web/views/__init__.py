"""What the page shows. Nothing here changes the project."""
