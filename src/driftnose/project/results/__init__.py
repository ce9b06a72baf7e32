"""What each step of the workflow found, as figures and in words."""
