"""Kith as a model, for any client of OpenAI's chat completions."""
