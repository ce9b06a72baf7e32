"""Files with a row for each measurement."""
