"""`user-interests.md` and `interest-graph.json`, in and out."""

from interests.files.reading import add_graph, add_listing, sync_listing
from interests.files.writing import graph_of, listing_of

__all__ = ["add_graph", "add_listing", "graph_of", "listing_of", "sync_listing"]
