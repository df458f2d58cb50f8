# Every setting is explained in docs/configuration.md.

# For any game.
default_settings:
  trainer_type: av_ppo
  max_steps: 500000
  time_horizon: 32
  summary_freq: 10000
  checkpoint_interval: 100000
  hyperparameters:
    batch_size: 128
    buffer_size: 1024
    learning_rate: 5.0e-4
    beta: 0.01
    lambd: 0.9
    scale_rewards: true

# For the searches in Rooms, Doom and the Unity project.
behaviors:
  Seeker:
    max_steps: 100000
    checkpoint_interval: 50000
    hyperparameters:
      batch_size: 1024
      num_epoch: 8
      learning_rate: 2.5e-3
      beta: 0.03
      epsilon: 0.15
      lambd: 0.88
      # These aids assume something about the game.
      camera_grid: [1, 21] # the level is flat, so one row of colours shows it
      remember_action: true
      action_traces: [0.3, 0.07] # a detour takes tens of decisions
      action_prior: [12, 0.2, 4, 4] # forward, back, left, right
      loudness_reward: 0.4 # louder is nearer
    reward_signals:
      extrinsic:
        gamma: 0.985

env_settings:
  num_areas: 32
