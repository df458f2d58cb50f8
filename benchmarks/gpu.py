"""Times training on a GPU beside the same machine's CPU: ./run python benchmarks/gpu.py"""

from avrl.config.files import merged
from compare import LIKE_SB3_DQN, PPO
from running import shipped, train

LARGE = {
    "hyperparameters": {"batch_size": 1024, "buffer_size": 4096},
    "network_settings": {"vis_encode_type": "resnet"},
    "summary_freq": 4096,
}
#: Settings, agents, and decisions to run for.
CASES = {
    "search.yaml": (shipped("search.yaml", {"summary_freq": 2048}), 32, 20_480),
    "PPO, the paper's CNN": ({"behaviors": {"Seeker": PPO}}, 16, 10_240),
    "PPO, resnet, batch 1,024": ({"behaviors": {"Seeker": merged(PPO, LARGE)}}, 64, 12_288),
    "DQN, the paper's CNN": ({"behaviors": {"Seeker": LIKE_SB3_DQN}}, 16, 4096),
}


def speed(config: dict, agents: int, steps: int, device: str) -> float:
    with train("avrl train", config, "--num-areas", agents, "--max-steps", steps, "--torch-device", device) as run:
        return run.decisions_per_second()


def main() -> None:
    for name, case in CASES.items():
        print(f"{name:26}", *(f"{device} {speed(*case, device):7,.0f}/s" for device in ("cuda", "cpu")), flush=True)


if __name__ == "__main__":
    main()
