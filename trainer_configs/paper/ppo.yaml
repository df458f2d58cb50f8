# The paper's PPO agent. It gives the network and gamma; the rest is our choice, listed in docs/paper.md.
behaviors:
  Seeker:
    trainer_type: av_ppo
    max_steps: 500000
    time_horizon: 64
    summary_freq: 20000
    hyperparameters:
      audio_encoder: conv
      batch_size: 256
      buffer_size: 2048
      learning_rate: 3.0e-4
      beta: 0.01
      scale_rewards: true
    network_settings:
      hidden_units: 512
      num_layers: 1
    reward_signals:
      extrinsic: {gamma: 0.99, strength: 1}

env_settings:
  num_areas: 32
  env_args: [--channels, 1, --rate, 48000] # 100 consecutive mono samples
