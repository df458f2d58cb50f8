# One config for any game. Every setting is explained in docs/configuration.md.
default_settings:
  trainer_type: av_ppo
  max_steps: 100000
  time_horizon: 32
  summary_freq: 10000
  checkpoint_interval: 50000
  hyperparameters:
    batch_size: 512
    buffer_size: 1024
    num_epoch: 4
    learning_rate: 2.0e-3
    beta: 0.03
    beta_schedule: constant
    lambd: 0.85
    scale_rewards: true
    light_cnn: true
    layer_norm: true
    remember_action: true
    action_traces: [0.3, 0.07, 0.02]
    sound_curiosity: 0.02
    vector_curiosity: 0.5
  network_settings:
    normalize: true
  reward_signals:
    extrinsic:
      gamma: 0.985

env_settings:
  num_areas: 32
