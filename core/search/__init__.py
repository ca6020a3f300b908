"""One search for messages, facts, files and notes.

PostgreSQL holds the passages (`indexing`). Each process keeps their numbers in arrays (`snapshot`), scores all
of them (`ranking`) for what a query asks (`wanted`), and reads the winners back from the database (`query`).
"""
