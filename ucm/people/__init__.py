"""The people, pets and places in a person's life.

`figures` reads whom a text speaks of, `matching` says who that is, and `recording` stores it as mentions, from which
`entries` works out each one's names. `following` lets search use them.
"""
