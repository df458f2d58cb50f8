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
      camera_grid:
      - 1
      - 21
      remember_action: true
      action_traces:
      - 0.3
      - 0.07
      action_prior:
      - 12.0
      - 0.2
      - 4.0
      - 4.0
      precision: auto
      learning_rate: 0.0025
      learning_rate_schedule: linear
      max_grad_norm: 1.0
      scale_rewards: true
      loudness_reward: 0.4
      threads: 0
      batch_size: 512
      buffer_size: 1024
      num_epoch: 8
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
      memory: null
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
    init_path: null
    keep_checkpoints: 1
    even_checkpoints: false
    max_steps: 20000
    time_horizon: 32
    summary_freq: 5000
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
environment_parameters:
  max_distance:
    curriculum:
    - value:
        sampler_type: constant
        sampler_parameters:
          seed: 1
          value: 6.0
      name: near
      completion_criteria:
        behavior: Seeker
        measure: progress
        min_lesson_length: 0
        signal_smoothing: true
        threshold: 0.5
        require_reset: false
    - value:
        sampler_type: uniform
        sampler_parameters:
          seed: 2
          min_value: 7.0
          max_value: 9.0
      name: far
      completion_criteria: null
checkpoint_settings:
  run_id: grid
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
