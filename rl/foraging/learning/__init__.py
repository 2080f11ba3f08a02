"""How one policy learns: the network, rollouts, PPO, evaluation, checkpoints, and a scripted yardstick."""
