"""What a model charges, in dollars a million tokens."""

import json
import os
import re
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from ..protocol.request import Usage

BATCH_DISCOUNT = 0.5
REGIONAL = 1.1  # times the price, for Claude's inference in one region
Rate = Annotated[float, Field(ge=0, le=100_000, strict=True)]


@dataclass(frozen=True)
class Price:
    input: float
    output: float
    cache_read: float
    cache_write: float
    hour_write: float  # batches cache for an hour, and live calls for five minutes
    long_after: int = 0
    long: "Price | None" = None  # for all of a call's tokens, if its input is over `long_after`
    surcharge: float = 1  # the highest `Usage.rate` that a call may turn out to have

    def of(self, usage: Usage, batched: bool = False) -> float:
        rates = self.long if self.long and usage.input > self.long_after else self
        millionths = (
            usage.uncached_input * rates.input
            + usage.cache_write * (rates.hour_write if batched else rates.cache_write)
            + usage.cache_read * rates.cache_read
            + usage.output * rates.output
        )
        return usage.rate * millionths / 1e6 * (BATCH_DISCOUNT if batched else 1)

    def at_most(self, input_tokens: int, output_tokens: int, batched: bool) -> float:
        """The most that a call of this size can cost, which is with all of its input in the dearest class."""
        n = input_tokens
        classes = (n, 0, 0), (0, n, 0), (0, 0, n)
        return max(self.of(Usage(*tokens, output_tokens, rate=self.surcharge), batched) for tokens in classes)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Price":
        price: Price = json.loads(text, object_hook=lambda rates: Price(**rates))
        return price


class CacheRates(NamedTuple):
    """The prices of the cache, as multiples of the price of input."""

    read: float = 1
    write: float = 1
    hour_write: float = 1


class StatedPrice(BaseModel):
    """A price as a user gives it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    input: Rate
    output: Rate
    cache_read: Rate | None = None

    def price(self, cache: CacheRates | None) -> Price:
        """The whole price. What is not stated follows `cache`, and without that there is no discount."""
        read, write, hour = cache or CacheRates()
        cache_read = self.input * read if self.cache_read is None else self.cache_read
        return Price(self.input, self.output, cache_read, self.input * write, self.input * hour)


def listed_price(seller: str, model_id: str, factor: float = 1) -> Price | None:
    """A model's price in genai-prices' table. One that changes by the hour is taken at its dearest."""
    import genai_prices

    usage, now = genai_prices.Usage(input_tokens=1), datetime.now(UTC)
    try:
        model = genai_prices.calc_price(usage, model_id, provider_id=seller).model
    except LookupError:
        return None
    hours = (model.get_prices(now.replace(hour=hour)) for hour in range(24))
    prices = (_from_table(one, factor) for one in hours)
    return max(filter(None, prices), key=lambda price: price.output, default=None)


def claude_price(model_id: str) -> Price | None:
    # The table is slow to load, and every id in it has a version number.
    return listed_price("anthropic", model_id) if re.search(r"\d", model_id) else None


def vertex_region() -> str:
    return os.environ.get("CLOUD_ML_REGION") or "global"


def vertex_price(model_id: str) -> Price | None:
    return listed_price("google", model_id, 1 if vertex_region() == "global" else REGIONAL)


def dollars(amount: float) -> str:
    """A sum of money in words: to the cent, or finer for a sum that would vanish."""
    sign, size = "-" if amount < 0 else "", abs(amount)
    figure = f"{size:.4f}".removesuffix("0").removesuffix("0") if size < 0.1 else f"{size:,.2f}"
    return f"{sign}${figure}"


def _from_table(listed: Any, factor: float) -> Price | None:
    """The price in one entry of the table. A class of input with none costs what plain input does."""
    names = ("input", "output", "cache_read", "cache_write", "cache_write_1h")
    rates: list[Any] = [getattr(listed, f"{name}_mtok", None) for name in names]
    if None in rates[:2]:
        return None
    rates = [rates[0] if rate is None else rate for rate in rates]
    base: list[Any] = [factor * float(getattr(rate, "base", rate)) for rate in rates]
    long: list[Any] = [factor * float(one.tiers[-1].price if hasattr(one, "tiers") else one) for one in rates]
    starts = [tier.start for rate in rates for tier in getattr(rate, "tiers", ())]
    return replace(Price(*base), long_after=min(starts), long=Price(*long)) if starts else Price(*base)
