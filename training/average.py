"""Average adapters from one line of training, which steadies the judge: `python -m training.average OUTPUT ADAPTER…`."""

import sys

import torch
from safetensors.torch import load_file, save_file

if __name__ == "__main__":
    output, adapters = sys.argv[1], [load_file(path) for path in sys.argv[2:]]
    mean = {name: torch.stack([each[name].float() for each in adapters]).mean(0) for name in adapters[0]}
    save_file({name: value.half() for name, value in mean.items()}, output)
