"""The arithmetic of fading, and of trying what may work."""
