# Stock ppo on the suite: ./run avrl reproduce benchmarks/suite/stock_study.yaml --results-dir results/stock
title: Stock ppo on the suite
seeds: [1]
episodes: 200

conditions:
  rooms: {config: stock.yaml, steps: 100000}
  distractors: {config: stock.yaml, steps: 200000, options: {distractors: 2}}
  maze:
    config: stock.yaml
    steps: 200000
    options: {layout: maze.txt, sound: call.wav, camera_size: 1}
    settings: {network_settings: {vis_encode_type: fully_connected}} # it cannot ignore a camera, so it gets one pixel
  doom: {config: stock.yaml, env: doom, steps: 100000}
  basic_audio: {config: stock.yaml, env: basic_audio.cfg, steps: 30000}
  health_gathering: {config: stock.yaml, env: health_gathering.cfg, steps: 50000}
  predator: {config: stock.yaml, env: "games.py:Predator", steps: 60000}
  pendulum: {config: stock.yaml, env: Pendulum-v1, steps: 100000}
  grid_quiz: {config: stock.yaml, env: "games.py:GridQuiz", steps: 20000}
  buffer_quiz: {config: stock.yaml, env: "games.py:BufferQuiz", steps: 20000}
  acrobot: {config: stock.yaml, env: Acrobot-v1, steps: 50000}
  held_out_lake: {config: stock.yaml, env: FrozenLake8x8-v1, steps: 100000}
  held_out_defend: {config: stock.yaml, env: defend_the_center.cfg, steps: 50000}
