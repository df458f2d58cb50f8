"""Times Stable-Baselines3's DQN on Rooms, and prints the result as JSON.

./run python benchmarks/peers/sb3_dqn.py --steps 6000 --seed 0 [--tuned]
"""

from common import keep_freed_memory, parse_arguments
from sb3_rooms import AGENTS, make_rooms, policy_options, train
from stable_baselines3 import DQN

LEARNING_STARTS = 1000
WARM_UP = LEARNING_STARTS + 200  # leaves out the first gradient steps too
DECISIONS_PER_UPDATE = 4


def main() -> None:
    args = parse_arguments(__doc__, fewest_steps=2 * LEARNING_STARTS)
    if args.tuned:
        keep_freed_memory()
    model = DQN(
        "MultiInputPolicy",
        make_rooms(),
        batch_size=64,
        buffer_size=10_000,
        learning_starts=LEARNING_STARTS,
        train_freq=1,  # in steps of all the agents, whereas the other counts are in decisions
        gradient_steps=AGENTS // DECISIONS_PER_UPDATE,
        learning_rate=2.5e-4,
        target_update_interval=1000,
        policy_kwargs=policy_options(args.tuned),
        seed=args.seed,
        device="cpu",
    )
    train(model, args.steps, WARM_UP)


if __name__ == "__main__":
    main()
