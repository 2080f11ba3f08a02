"""A policy of your own:  deliberate run --model sim --policy examples/dissent.py:Dissent --policy NEVER"""

from dataclasses import dataclass

from deliberation import Decision


@dataclass(frozen=True)
class Dissent:
    """Shares only while seats that are sure of themselves disagree."""

    sure: float = 0.5

    def decide(self, history):
        latest = [pad for pad in history[-1] if pad]  # an invalid turn is None
        places = {pad.location for pad in latest if pad.confidence >= self.sure}
        return Decision(len(places) > 1, f"sure seats name {len(places)} places")
