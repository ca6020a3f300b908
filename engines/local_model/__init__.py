"""The language model that Kith serves itself when it is given no other."""
