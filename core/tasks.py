from core import jobs
from core.search.indexing import embed_batch

jobs.handles("embed")(embed_batch)
