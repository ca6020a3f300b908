"""The one client for every OpenAI-compatible server."""
