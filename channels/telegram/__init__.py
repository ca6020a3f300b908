"""Telegram, both ways, by long polling."""
