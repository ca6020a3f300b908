"""Who someone is, what they have agreed to, and how much they may ask."""
