"""What is said: storing it, reading it and showing it."""
