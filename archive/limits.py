"""What an import refuses, so that a wrong file costs little."""

MB = 1_000_000

UNPACKED = 4000 * MB
# Real exports pack about ten to one.
PACKING_RATIO, RATIO_FROM = 500, 100 * MB
MEMBERS = 200_000
ZIPS_DEEP = 2
JSON_DEEP = 100
# What is held in memory at once: one conversation, or a file that is not read as a stream.
ONE_ITEM = 64 * MB
TEXT = 20 * MB
