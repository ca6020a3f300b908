"""The parts that know nothing of Django: models, servers and text."""
