"""Choosing, opening and calling the language model and the small models."""
