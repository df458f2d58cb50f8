# Stock ppo on the suite's games that have no camera, as it is several times slower with one.
title: Stock ppo on the suite
seeds: [1, 2, 3]
episodes: 200

conditions:
  pendulum: {config: stock.yaml, env: Pendulum-v1, steps: 100000}
  grid_quiz: {config: stock.yaml, env: "games.py:GridQuiz", steps: 20000}
  buffer_quiz: {config: stock.yaml, env: "games.py:BufferQuiz", steps: 20000}
