# For a search on one floor, as in Rooms, Doom and the Unity project. It trains a little faster than av_ppo.yaml, with
# aids that would mislead in other games. Every setting is explained in docs/configuration.md.
behaviors:
  Seeker:
    trainer_type: av_ppo
    max_steps: 100000
    time_horizon: 32
    summary_freq: 10000
    checkpoint_interval: 50000
    hyperparameters:
      batch_size: 1024
      buffer_size: 1024
      num_epoch: 8
      learning_rate: 2.5e-3
      beta: 0.03
      epsilon: 0.15
      lambd: 0.88
      scale_rewards: true
      remember_action: true
      action_traces: [0.3, 0.07]
      camera_grid: [1, 21] # the level is flat, so one row of colours shows it
      action_prior: [12, 0.2, 4, 4] # forward, back, left, right
      loudness_reward: 0.4 # louder is nearer
    reward_signals:
      extrinsic:
        gamma: 0.985

env_settings:
  num_areas: 32
