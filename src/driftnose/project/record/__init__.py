"""What an auditor asks for: the results that were issued, and the grounds for each."""
