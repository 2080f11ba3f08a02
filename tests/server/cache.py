"""Prompt caching: entries are written at breakpoints, and found by looking back from one."""

import json
import random
import time
from collections import Counter
from typing import NamedTuple

LOOK_BACK = 20  # blocks
LIFE = {"5m": 300, "1h": 3600}
SHORTEST = {"claude-sonnet-4-6": 1024, "claude-haiku-4-5": 4096}  # tokens; 512 for the rest


class Prompt(NamedTuple):
    model: str
    usage: dict
    entries: dict  # to write, once the response has begun: a prefix's hash, and its life


class Cache:
    def __init__(self):
        self.entries = {}  # by a prefix's hash: its expiry, and its life
        self.skipped = 0  # seconds
        self.in_batches = Counter()  # seconds, by model, since two models' batches run side by side
        self.hit_rate = 1  # the chance that a request sees the cache at all
        self.shortest = None  # for every model, if set
        self.luck = random.Random(0)

    def now(self, model):
        return time.monotonic() + self.skipped + self.in_batches[model]

    def look_up(self, body, characters_a_token):
        head = json.dumps(body.get("output_config"))  # another schema or effort makes another prefix
        digest, size = hash((body["model"], head)), len(head.encode())
        prefixes, marks = [], {}
        for message in body["messages"]:
            content = message["content"]
            for block in [{"text": content}] if isinstance(content, str) else content:
                digest, size = (
                    hash((digest, message["role"], block["text"])),
                    size + len(block["text"].encode()),
                )
                if "cache_control" in block:
                    marks[len(prefixes)] = block["cache_control"].get("ttl", "5m")
                prefixes.append((digest, int(size / characters_a_token)))
        if "cache_control" in body:
            marks[len(prefixes) - 1] = body["cache_control"].get("ttl", "5m")
        shortest = self.shortest or SHORTEST.get(body["model"], 512)
        marks = {index: ttl for index, ttl in marks.items() if prefixes[index][1] >= shortest}

        reach = {index for mark in marks for index in range(max(mark - LOOK_BACK + 1, 0), mark + 1)}
        now = self.now(body["model"])
        found = [index for index in reach if self.entries.get(prefixes[index][0], [0])[0] > now]
        read = 0
        if found and self.luck.random() < self.hit_rate:
            digest, read = prefixes[max(found)]
            self.entries[digest][0] = now + self.entries[digest][1]
        written, position, entries = dict.fromkeys(LIFE, 0), read, {}
        for index, ttl in sorted(marks.items()):
            digest, tokens = prefixes[index]
            if tokens > position:
                written[ttl] += tokens - position
                position, entries[digest] = tokens, LIFE[ttl]
        usage = {
            "input_tokens": prefixes[-1][1] - position,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": position - read,
            "cache_creation": {f"ephemeral_{ttl}_input_tokens": tokens for ttl, tokens in written.items()},
        }
        return Prompt(body["model"], usage, entries)

    def write(self, prompt):
        for digest, life in prompt.entries.items():
            self.entries[digest] = [self.now(prompt.model) + life, life]
