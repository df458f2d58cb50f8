behaviors:
  Seeker:
    checkpoint_interval: 409
    hyperparameters:
      action_prior:
      - 12.0
      - 0.2
      - 4.0
      - 4.0
      action_traces:
      - 0.3
      - 0.07
      batch_size: 1024
      beta: 0.03
      camera_grid:
      - 1
      - 21
      epsilon: 0.15
      lambd: 0.88
      learning_rate: 0.0025
      loudness_reward: 0.4
      num_epoch: 8
      remember_action: true
      threads: 1
    max_steps: 100000
    network_settings:
      hidden_units: 8
    reward_signals:
      extrinsic:
        gamma: 0.985
    summary_freq: 81
    keep_checkpoints: 1
default_settings:
  checkpoint_interval: 100000
  hyperparameters:
    batch_size: 128
    beta: 0.01
    buffer_size: 1024
    lambd: 0.9
    learning_rate: 0.0005
    scale_rewards: true
  max_steps: 500000
  summary_freq: 10000
  time_horizon: 32
  trainer_type: av_ppo
env_settings:
  num_areas: 32
