default_settings:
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
    precision: auto
    learning_rate: 0.0005
    learning_rate_schedule: linear
    max_grad_norm: 1.0
    scale_rewards: true
    loudness_reward: 0.0
    threads: 0
    batch_size: 128
    buffer_size: 1024
    num_epoch: 3
    beta: 0.01
    epsilon: 0.2
    lambd: 0.9
    shared_critic: false
    beta_schedule: same
    epsilon_schedule: same
  checkpoint_interval: 100000
  network_settings:
    normalize: false
    hidden_units: 128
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
  keep_checkpoints: 5
  even_checkpoints: false
  max_steps: 2048
  time_horizon: 32
  summary_freq: 10000
  threaded: false
  self_play: null
  behavioral_cloning: null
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
      threads: 1
      batch_size: 1024
      buffer_size: 1024
      num_epoch: 8
      beta: 0.03
      epsilon: 0.15
      lambd: 0.88
      shared_critic: false
      beta_schedule: same
      epsilon_schedule: same
    checkpoint_interval: 409
    network_settings:
      normalize: false
      hidden_units: 8
      num_layers: 2
      vis_encode_type: simple
      memory: null
      goal_conditioning_type: hyper
      deterministic: false
    reward_signals:
      extrinsic:
        gamma: 0.985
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
    max_steps: 2048
    time_horizon: 32
    summary_freq: 81
    threaded: false
    self_play: null
    behavioral_cloning: null
env_settings:
  env_path: rooms
  env_args:
  - --camera-size
  - '8'
  - --timeout
  - '20'
  - --min-distance
  - '2.0'
  - --max-distance
  - '4.0'
  base_port: 45831
  num_envs: 1
  num_areas: 32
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
  run_id: seed-1
  initialize_from: null
  load_model: false
  resume: false
  force: true
  train_model: false
  inference: false
  results_dir: results/fx/hearing
torch_settings:
  device: null
debug: false
