"""What a pair's tables say about its code. These are exact: nothing here samples."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr, softmax

from .settings import Game

Floats = NDArray[np.float64]

NEAR = 0.05  # how far below the ceiling a pair may be, as a share of it, and still have reached it
SETTLED = 0.9  # how often a settled sender sends its likeliest symbol


class Readouts(NamedTuple):
    """The measures of many pairs. The first axis of each is the seed."""

    sender: Floats  # (concepts, vocab) S = P(symbol | concept)
    receiver: Floats  # (vocab, concepts) R = P(guess | symbol)
    expected_success: Floats  # trace(S R) / concepts
    entropy_bits: Floats  # H(symbol | concept)
    mutual_information_bits: Floats  # H(symbol) - H(symbol | concept)
    success_last_50: Floats  # over fewer, until 50 are played; NaN before the first
    best_so_far: Floats  # the best 50 in a row; NaN until there are 50


def read(sender_logits: Floats, receiver_logits: Floats, recent: Floats, best: Floats) -> Readouts:
    sender, receiver = softmax(sender_logits, axis=-1), softmax(receiver_logits, axis=-1)
    entropy = _bits(sender).mean(axis=-1)
    information = np.maximum(_bits(sender.mean(axis=-2)) - entropy, 0)
    success = np.einsum("...cs,...sc->...c", sender, receiver).mean(axis=-1)
    return Readouts(sender, receiver, success, entropy, information, recent, best)


def outcomes(game: Game, readouts: Readouts) -> NDArray[np.str_]:
    """Where each pair has got to: the first of these that holds.

    - `perfect`, or `capped` if symbols are too few for that: near the ceiling, and within half a concept.
    - `pooling`: a settled sender gives two concepts one symbol, and leaves another symbol spare.
    - `misread`: a settled sender uses enough symbols, but the receiver's likeliest guess at one is wrong.
    - `unsettled`.
    """
    most = min(game.vocab, game.concepts)
    reached = readouts.expected_success > game.ceiling - min(NEAR * game.ceiling, 0.5 / game.concepts)
    settled = readouts.sender.max(axis=-1).mean(axis=-1) >= SETTLED
    symbols = readouts.sender.argmax(axis=-1)
    guesses = np.take_along_axis(readouts.receiver.argmax(axis=-1), symbols, axis=-1)
    used = (symbols[..., None] == np.arange(game.vocab)).any(axis=-2).sum(axis=-1)
    understood = (guesses == np.arange(game.concepts)).sum(axis=-1)
    return np.select(
        [reached, settled & (used < most), settled & (understood < most)],
        ["perfect" if game.ceiling == 1 else "capped", "pooling", "misread"],
        "unsettled",
    )


def _bits(probabilities: Floats) -> Floats:
    return np.asarray(entr(probabilities).sum(axis=-1) / np.log(2))
