title: Does it need to hear?
seeds: [1, 2]
episodes: 8
conditions:
  hearing:
    steps: 2048
    settings: {network_settings: {hidden_units: 8}}
    options: {camera_size: 8, timeout: 20, min_distance: 2, max_distance: 4}
    test_options: {timeout: 30}
    tests: [muted]
