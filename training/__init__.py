"""Training the judge: see docs/judge.md."""
