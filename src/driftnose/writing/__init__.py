"""Tables and files out, and the one rule on replacing a file."""
