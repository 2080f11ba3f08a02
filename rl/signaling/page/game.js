// The rule of the game and its readouts. Nothing here touches the page.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const range = (length) => Array.from({ length }, (_, index) => index);
const bits = (policy) => sum(policy.map((p) => (p > 0 ? p * Math.log2(1 / p) : 0)));

function softmax(logits) {
  const top = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - top));
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

// The first action at which the policy adds up to more than `draw`.
function act(policy, draw) {
  const target = draw * sum(policy);
  let total = 0;
  return policy.findIndex((p) => (total += p) > target);
}

// L[state][a] += lr * advantage * (1[a = action] - P(a)), for every action a.
function reinforce(logits, action, policy, step) {
  policy.forEach((p, a) => (logits[a] += step * ((a === action) - p)));
}

class Pair {
  episodes = 0;
  recent = []; // the last rounds, oldest first
  best = null;

  constructor(concepts, vocab) {
    this.sender = range(concepts).map(() => Array(vocab).fill(0));
    this.receiver = range(vocab).map(() => Array(concepts).fill(0));
  }

  // One round, and both agents' updates. `draws` are three uniform numbers in [0, 1).
  play(lr, draws) {
    const concept = Math.floor(draws[0] * this.sender.length);
    const saying = softmax(this.sender[concept]);
    const symbol = act(saying, draws[1]);
    const guessing = softmax(this.receiver[symbol]);
    const guess = act(guessing, draws[2]);
    const right = guess === concept;
    reinforce(this.sender[concept], symbol, saying, lr * (right - 0.5));
    reinforce(this.receiver[symbol], guess, guessing, lr * (right - 0.5));

    this.recent.push({ episode: ++this.episodes, concept, symbol, guess, right });
    if (this.recent.length > SETUP.window) this.recent.shift();
    if (this.recent.length === SETUP.window) this.best = Math.max(this.best, this.success());
  }

  success() {
    return this.episodes ? mean(this.recent.map((round) => round.right)) : null;
  }

  readouts() {
    const sender = this.sender.map(softmax);
    const receiver = this.receiver.map(softmax);
    const entropy = mean(sender.map(bits));
    const usage = receiver.map((_, symbol) => mean(sender.map((row) => row[symbol])));
    return {
      sender,
      receiver,
      expected_success: mean(sender.map((row, concept) => sum(row.map((p, s) => p * receiver[s][concept])))),
      entropy_bits: entropy,
      mutual_information_bits: Math.max(bits(usage) - entropy, 0),
      success_last_50: this.success(),
      best_so_far: this.best,
    };
  }
}
