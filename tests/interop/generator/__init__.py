"""Makes SQL scripts, valid and invalid, from nothing but a seed."""
