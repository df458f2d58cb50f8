"""What goes under `hyperparameters`. It imports no torch, so a config can be read without it."""

import math

import attr

from avrl.fields import AT_LEAST_0, AT_LEAST_1, FRACTION, POSITIVE, setting
from avrl.networks.blueprint import NetworkChoices

SCHEDULES = ("constant", "linear")


@attr.s(auto_attribs=True)
class LearnerSettings(NetworkChoices):
    learning_rate: float = setting(3e-4, "step size", within=POSITIVE)
    learning_rate_schedule: str = setting("linear", "linear falls to 0 at max_steps", choices=SCHEDULES)
    max_grad_norm: float = setting(1.0, "longer gradients are shortened to this; 0 leaves them", within=AT_LEAST_0)
    scale_rewards: bool = setting(False, "divide the game's rewards by the largest return seen")
    loudness_reward: float = setting(0.0, "reward for beating the episode's highest level", within=AT_LEAST_0)
    sound_curiosity: float = setting(0.0, "reward for each level that is new to the episode", within=AT_LEAST_0)
    vector_curiosity: float = setting(0.0, "without sound: reward for widening a vector's range", within=AT_LEAST_0)
    threads: int = setting(0, "CPU threads for the network; 0 chooses by its size", within=(0, 1024))


@attr.s(auto_attribs=True)
class PPOSettings(LearnerSettings):
    """Stock `ppo`'s settings, with their meanings and defaults."""

    batch_size: int = setting(1024, "decisions in one gradient step", within=AT_LEAST_1)
    buffer_size: int = setting(10240, "decisions collected for one update", within=AT_LEAST_1)
    num_epoch: int = setting(3, "passes over the buffer in one update", within=AT_LEAST_1)
    beta: float = setting(5e-3, "weight of the entropy bonus", within=AT_LEAST_0)
    epsilon: float = setting(0.2, "how far a probability ratio may move from 1", within=POSITIVE)
    lambd: float = setting(0.95, "GAE's lambda", within=FRACTION)
    shared_critic: bool = setting(False, "share the dense layers too, not only the encoder")
    beta_schedule: str = setting("same", "linear falls to 1e-5; same is the rate's", choices=(*SCHEDULES, "same"))
    epsilon_schedule: str = setting("same", "linear moves to 0.1; same is the rate's", choices=(*SCHEDULES, "same"))


@attr.s(auto_attribs=True)
class DQNSettings(LearnerSettings):
    learning_rate_schedule: str = setting("constant", "linear falls to 0 at max_steps", choices=SCHEDULES)
    batch_size: int = setting(64, "transitions in one gradient step", within=AT_LEAST_1)
    buffer_size: int = setting(50_000, "decisions that the replay holds", within=(2, math.inf))
    buffer_init_steps: int = setting(1000, "decisions collected before learning starts", within=AT_LEAST_0)
    steps_per_update: float = setting(4.0, "decisions, of all agents, for each gradient step", within=POSITIVE)
    optimizer: str = setting("adam", "the paper's is rmsprop", choices=("adam", "rmsprop"))
    target_update_steps: int = setting(1000, "decisions between copies to the target network", within=AT_LEAST_1)
    epsilon_start: float = setting(1.0, "chance of a random action at first", within=FRACTION)
    epsilon_end: float = setting(0.1, "chance of a random action at last", within=FRACTION)
    exploration_fraction: float = setting(0.2, "share of max_steps over which that chance falls", within=FRACTION)
    epsilon_test: float = setting(0.05, "chance of a random action in --inference and avrl eval", within=FRACTION)
    double_q: bool = setting(True, "the network picks the next action, and the target network values it")
    dueling: bool = setting(True, "learn a state's value apart from the actions' advantages")
    n_steps: int = setting(3, "rewards summed before bootstrapping", within=(1, 1000))


#: By `trainer_type`.
SETTINGS: dict[str, type] = {"av_ppo": PPOSettings, "av_dqn": DQNSettings}
#: Those that give one of ML-Agents' own trainers hearing, each with the name of its twin.
TWINS = {"av_sac": "sac", "av_poca": "poca"}
