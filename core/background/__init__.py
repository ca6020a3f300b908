"""Work that goes on while nobody waits: jobs, agents and loops."""
