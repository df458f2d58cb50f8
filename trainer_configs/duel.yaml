# Hide and seek in Rooms, learned by self-play. docs/trainers.md has the rules and the results.
default_settings:
  trainer_type: av_ppo
  max_steps: 150000
  time_horizon: 32
  summary_freq: 20000
  checkpoint_interval: 50000
  hyperparameters:
    batch_size: 1024
    buffer_size: 1024
    num_epoch: 8
    learning_rate: 2.5e-3
    beta: 0.03
    epsilon: 0.15
    lambd: 0.88
    camera_grid: [1, 21]
    action_traces: [0.3, 0.07]
    action_prior: [12, 0.2, 4, 4]
  reward_signals:
    extrinsic:
      gamma: 0.985
  self_play:
    save_steps: 20000
    swap_steps: 5000
    team_change: 50000
    window: 10
    play_against_latest_model_ratio: 0.5

behaviors:
  Seeker:
    hyperparameters:
      loudness_reward: 0.4

env_settings:
  num_areas: 32
  env_args: [--duel, true]
