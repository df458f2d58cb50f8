default_settings: null
behaviors:
  Seeker:
    trainer_type: av_ppo
    hyperparameters:
      senses: both
      audio_encoder: levels
      custom_encoders: {}
      audio_sensors: {}
      audio_probability: 1.0
      camera_grid: []
      remember_action: false
      action_traces: []
      action_prior: []
      precision: fp32
      learning_rate: 0.002
      learning_rate_schedule: linear
      max_grad_norm: 1.0
      scale_rewards: false
      loudness_reward: 0.0
      threads: 0
      batch_size: 128
      buffer_size: 512
      num_epoch: 3
      beta: 0.005
      epsilon: 0.2
      lambd: 0.95
      shared_critic: false
      beta_schedule: same
      epsilon_schedule: same
    checkpoint_interval: 500000
    network_settings:
      normalize: false
      hidden_units: 16
      num_layers: 2
      vis_encode_type: simple
      memory:
        sequence_length: 8
        memory_size: 8
      goal_conditioning_type: hyper
      deterministic: false
    reward_signals:
      extrinsic:
        gamma: 0.99
        strength: 1.0
        network_settings:
          normalize: false
          hidden_units: 128
          num_layers: 2
          vis_encode_type: simple
          memory: null
          goal_conditioning_type: hyper
          deterministic: false
      curiosity:
        gamma: 0.99
        strength: 0.02
        network_settings:
          normalize: false
          hidden_units: 4
          num_layers: 2
          vis_encode_type: simple
          memory: null
          goal_conditioning_type: hyper
          deterministic: false
        learning_rate: 0.0003
        encoding_size: null
    init_path: null
    keep_checkpoints: 1
    even_checkpoints: false
    max_steps: 3000
    time_horizon: 32
    summary_freq: 1000
    threaded: false
    self_play: null
    behavioral_cloning: null
env_settings:
  env_path: rooms
  env_args:
  - --camera-size
  - '24'
  - --timeout
  - '40'
  base_port: 5005
  num_envs: 1
  num_areas: 16
  timeout_wait: 60
  seed: 1
  max_lifetime_restarts: 10
  restarts_rate_limit_n: 1
  restarts_rate_limit_period_s: 60
engine_settings:
  width: 84
  height: 84
  quality_level: 5
  time_scale: 20
  target_frame_rate: -1
  capture_frame_rate: 60
  no_graphics: false
  no_graphics_monitor: false
environment_parameters: null
checkpoint_settings:
  run_id: cnn
  initialize_from: null
  load_model: false
  resume: false
  force: false
  train_model: false
  inference: false
  results_dir: results
torch_settings:
  device: null
debug: false
