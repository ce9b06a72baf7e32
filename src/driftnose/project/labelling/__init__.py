"""Questions, answers and worksheets."""
