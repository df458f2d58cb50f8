# Every setting is explained in docs/configuration.md.

# For any game with discrete actions.
default_settings:
  trainer_type: av_dqn
  max_steps: 200000
  time_horizon: 32
  summary_freq: 10000
  checkpoint_interval: 100000
  hyperparameters:
    steps_per_update: 8
    learning_rate: 2.5e-4
    scale_rewards: true

# For the searches in Rooms, Doom and the Unity project.
behaviors:
  Seeker:
    summary_freq: 20000
    hyperparameters:
      batch_size: 256
      buffer_size: 100000
      steps_per_update: 32
      learning_rate: 1.0e-3
      learning_rate_schedule: linear
      target_update_steps: 500
      exploration_fraction: 0.1
      n_steps: 5
      # These aids assume something about the game.
      camera_grid: [1, 21] # the level is flat, so one row of colours shows it
      remember_action: true
      action_prior: [12, 0.2, 4, 4] # forward, back, left, right
      loudness_reward: 1.0 # louder is nearer
    reward_signals:
      extrinsic:
        gamma: 0.97

env_settings:
  num_areas: 16
