"""Rate limits: a bucket of tokens for each, refilled evenly."""

import math
import time
from datetime import UTC, datetime


class Limits:
    """A bucket holds `burst` seconds of its limit, since one by the minute may be enforced by the second."""

    def __init__(self, requests, input_tokens, output_tokens, burst=60, clock=time.monotonic):
        self.a_minute = {"requests": requests, "input-tokens": input_tokens, "output-tokens": output_tokens}
        self.size = {name: limit * burst / 60 for name, limit in self.a_minute.items()}
        self.level, self.used = dict(self.size), dict.fromkeys(self.size, 0)
        self.clock, self.at = clock, clock()
        self.admitted, self.refused = [], 0

    def admit(self, usage):
        """The whole seconds to wait, or 0. What is read from the cache does not count."""
        self._refill()
        tokens = usage["input_tokens"] + usage["cache_creation_input_tokens"]
        needs = {"requests": 1, "input-tokens": min(tokens, self.size["input-tokens"]), "output-tokens": 1}
        wait = max((need - self.level[name]) / self.a_minute[name] * 60 for name, need in needs.items())
        if wait > 0:
            self.refused += 1
            return math.ceil(wait)
        self.take("requests", 1)
        self.take("input-tokens", tokens)
        self.admitted.append(self.at)
        return 0

    def generated(self, tokens):
        self._refill()
        self.take("output-tokens", tokens)

    def headers(self):
        self._refill()
        headers = {}
        for name, limit in self.a_minute.items():
            level = max(self.level[name], 0)
            full = time.time() + (self.size[name] - level) / limit * 60
            headers |= {
                f"anthropic-ratelimit-{name}-limit": str(limit),
                f"anthropic-ratelimit-{name}-remaining": str(
                    int(level if name == "requests" else round(level, -3))
                ),
                f"anthropic-ratelimit-{name}-reset": datetime.fromtimestamp(full, UTC).isoformat(),
            }
        return headers

    def share_used(self):
        """Of what the tightest limit allowed, a full bucket included, from the first request to the last."""
        minutes = (self.admitted[-1] - self.admitted[0]) / 60
        return max(
            self.used[name] / (self.size[name] + limit * minutes) for name, limit in self.a_minute.items()
        )

    def share_refused(self):
        return self.refused / (self.refused + len(self.admitted))

    def take(self, name, amount):
        self.level[name] -= amount
        self.used[name] += amount

    def _refill(self):
        passed, self.at = self.clock() - self.at, self.clock()
        for name, limit in self.a_minute.items():
            self.level[name] = min(self.level[name] + passed * limit / 60, self.size[name])
