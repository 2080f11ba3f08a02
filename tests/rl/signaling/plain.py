"""The game in plain Python, written from the rule alone, for the other two versions to be held against."""

import math

import numpy as np

# Concepts, vocabulary, learning rate.
GAMES = [(4, 4, 0.15), (4, 4, 3.0), (5, 3, 0.5), (5, 3, 1e6)]
ROUNDING = 1e-6  # in a logit. The row of a concept that shares its symbol amplifies errors of 1e-16


def draws(seed, episodes=1000):
    return np.random.default_rng(seed).random((episodes, 3)).tolist()


def softmax(logits):
    weights = [math.exp(logit - max(logits)) for logit in logits]
    return [weight / sum(weights) for weight in weights]


def sample(policy, draw):
    return next(action for action in range(len(policy)) if draw < sum(policy[: action + 1]))


def play(concepts, vocab, lr, draws):
    sender = [[0.0] * vocab for _ in range(concepts)]
    receiver = [[0.0] * concepts for _ in range(vocab)]
    rounds = []
    for first, second, third in draws:
        concept = int(first * concepts)
        symbol = sample(softmax(sender[concept]), second)
        guess = sample(softmax(receiver[symbol]), third)
        advantage = (1 if guess == concept else 0) - 0.5
        for logits, action in ((sender[concept], symbol), (receiver[symbol], guess)):
            for a, p in enumerate(softmax(logits)):
                logits[a] += lr * advantage * ((1 if a == action else 0) - p)
        rounds.append([concept, symbol, guess])
    rewards = [concept == guess for concept, _, guess in rounds]
    return {
        "sender": sender,
        "receiver": receiver,
        "rounds": rounds,
        "success_last_50": sum(rewards[-50:]) / 50,
        "best_so_far": max(sum(rewards[first : first + 50]) / 50 for first in range(len(rewards) - 49)),
    }
