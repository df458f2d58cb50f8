# Sound takes the shortest open path, and arrives from the doorway.
# The aids are search.yaml's. docs/tasks.md has the results.
behaviors:
  Seeker:
    trainer_type: av_ppo
    max_steps: 100000
    time_horizon: 32
    summary_freq: 20000
    checkpoint_interval: 100000
    hyperparameters:
      batch_size: 1024
      buffer_size: 1024
      num_epoch: 8
      learning_rate: 2.5e-3
      beta: 0.03
      epsilon: 0.15
      lambd: 0.88
      scale_rewards: true
      camera_grid: [1, 21]
      remember_action: true
      action_traces: [0.3, 0.07]
      action_prior: [12, 0.2, 4, 4]
      loudness_reward: 0.4
    reward_signals:
      extrinsic:
        gamma: 0.985

env_settings:
  num_areas: 32
  env_args: [--acoustics, path]
