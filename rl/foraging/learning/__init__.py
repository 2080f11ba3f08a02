"""How one policy learns: the network, rollouts, PPO, evaluation and checkpoints."""
