default_settings:
  trainer_type: av_dqn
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
    learning_rate: 0.0003
    max_grad_norm: 1.0
    scale_rewards: true
    loudness_reward: 0.0
    threads: 0
    learning_rate_schedule: constant
    batch_size: 64
    buffer_size: 2000
    buffer_init_steps: 1000
    steps_per_update: 16.0
    optimizer: adam
    target_update_steps: 1000
    epsilon_start: 1.0
    epsilon_end: 0.1
    exploration_fraction: 0.2
    epsilon_test: 0.05
    double_q: true
    dueling: true
    n_steps: 3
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
  max_steps: 3000
  time_horizon: 64
  summary_freq: 1000
  threaded: false
  self_play: null
  behavioral_cloning: null
behaviors:
  Seeker:
    trainer_type: av_dqn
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
      learning_rate: 0.0003
      max_grad_norm: 1.0
      scale_rewards: true
      loudness_reward: 0.0
      threads: 0
      learning_rate_schedule: constant
      batch_size: 64
      buffer_size: 2000
      buffer_init_steps: 1000
      steps_per_update: 16.0
      optimizer: adam
      target_update_steps: 1000
      epsilon_start: 1.0
      epsilon_end: 0.1
      exploration_fraction: 0.2
      epsilon_test: 0.05
      double_q: true
      dueling: true
      n_steps: 3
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
    max_steps: 3000
    time_horizon: 64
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
  run_id: dqn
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
