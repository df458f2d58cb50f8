title: Does it need to hear?
seeds:
- 1
- 2
episodes: 8
conditions:
  hearing:
    label: ''
    config: av_ppo.yaml
    settings:
      network_settings:
        hidden_units: 8
    env: ''
    options:
      camera_size: '8'
      timeout: '20'
      min_distance: '2'
      max_distance: '4'
    steps: 2048
    tests:
    - muted
    test_options:
      timeout: '30'
    published:
      success: null
      reward: null
figures: []
