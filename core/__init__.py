import sys

from core.old_names import OldNames

sys.meta_path.append(OldNames())
