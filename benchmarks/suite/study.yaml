# One config on fourteen games: ./run avrl reproduce benchmarks/suite/study.yaml --results-dir results/suite
title: The suite
seeds: [11, 12, 13, 14, 15]
episodes: 200

conditions:
  rooms: {steps: 100000, tests: [muted]}
  distractors: {steps: 200000, options: {distractors: 2}}
  maze:
    steps: 200000
    options: {layout: maze.txt, sound: call.wav, camera_size: 1}
    settings: {hyperparameters: {senses: audio}}
  doom: {env: doom, steps: 100000, tests: [muted]}
  basic_audio: {env: basic_audio.cfg, steps: 30000}
  health_gathering: {env: health_gathering.cfg, steps: 50000}
  predator: {env: "games.py:Predator", steps: 60000}
  pendulum: {env: Pendulum-v1, steps: 100000}
  grid_quiz: {env: "games.py:GridQuiz", steps: 20000}
  buffer_quiz: {env: "games.py:BufferQuiz", steps: 20000}
  acrobot: {env: Acrobot-v1, steps: 50000}
  # No setting was chosen by its results on these three.
  held_out_lake: {env: FrozenLake8x8-v1, steps: 100000}
  held_out_defend: {env: defend_the_center.cfg, steps: 50000}
  held_out_sounds: {steps: 100000, options: {layout: "generated:7", sound: "generated:7", acoustics: path, noise: 0.002}, tests: [muted]}
