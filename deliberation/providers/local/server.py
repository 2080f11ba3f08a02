"""The child process that serves a local model.

It is apart so that a crash in llama.cpp cannot take an experiment with it. It reads one line of JSON, writes
lines of JSON, and exits when its standard input closes, which happens however its parent dies.
"""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from .models import NAMED, Named

CONTEXT = 8192  # tokens for each call in flight
PROMPT_CACHE_MIB = 1024


def main() -> None:
    order = json.loads(sys.stdin.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    from . import weights

    try:
        path = weights.find(order["model"], lambda status: _tell(status=status))
        _tell(status="loading the model")
        name = weights.identify(path)
        server = _start(path, name, order["key"], order["slots"], NAMED.get(order["model"]))
    except Exception as error:
        _tell(error=str(error) or type(error).__name__)
        os._exit(1)
    _tell(url=server.listening_address, name=name)
    threading.Event().wait()


def _start(path: Path, name: str, key: str, slots: int, named: Named | None) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.model_alias = {name}
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.verbosity = 1
    params.n_parallel = slots
    params.n_ctx = CONTEXT * slots
    params.cache_ram_mib = PROMPT_CACHE_MIB
    devices = {device["name"] for device in xllamacpp.get_device_info()}
    if named and not named.flash_attention_on_cpu and devices == {"CPU"}:
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    # llama.cpp counts the machine's cores. In a container we may have fewer, and extra threads crawl.
    if hasattr(os, "sched_getaffinity"):
        threads = min(len(os.sched_getaffinity(0)), 8)
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    return xllamacpp.Server(params)


def _exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def _tell(**message: str) -> None:
    print(json.dumps(message), flush=True)


if __name__ == "__main__":
    main()
