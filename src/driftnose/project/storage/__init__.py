"""The project file: its tables, its transactions and the facts that it holds."""
