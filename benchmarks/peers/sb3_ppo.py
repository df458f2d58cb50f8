"""Times Stable-Baselines3's PPO on Rooms, and prints the result as JSON.

./run python benchmarks/peers/sb3_ppo.py --steps 20000 --seed 0 [--tuned]
"""

from common import keep_freed_memory, parse_arguments
from sb3_rooms import AGENTS, make_rooms, policy_options, train
from stable_baselines3 import PPO

BUFFER = 2048


def main() -> None:
    args = parse_arguments(__doc__, fewest_steps=2 * BUFFER)
    if args.tuned:
        keep_freed_memory()
    model = PPO(
        "MultiInputPolicy",
        make_rooms(),
        n_steps=BUFFER // AGENTS,
        batch_size=128,
        n_epochs=3,
        learning_rate=3e-4,
        gamma=0.99,
        gae_lambda=0.95,
        clip_range=0.2,
        ent_coef=0.005,
        policy_kwargs=policy_options(args.tuned, eps=1e-5),
        seed=args.seed,
        device="cpu",
    )
    train(model, args.steps, warm_up=BUFFER)


if __name__ == "__main__":
    main()
