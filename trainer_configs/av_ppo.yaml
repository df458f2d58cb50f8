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
behaviors:
  Seeker:
    max_steps: 100000
    hyperparameters:
      learning_rate: 1.0e-3
      camera_grid: [1, 21]
      remember_action: true
      action_prior: [12, 0.2, 4, 4]
      loudness_reward: 1.0
    reward_signals:
      extrinsic:
        gamma: 0.97
env_settings:
  num_areas: 32
