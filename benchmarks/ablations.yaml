# What each aid of av_ppo.yaml buys: ./run avrl reproduce benchmarks/ablations.yaml --max-steps 5e4
title: What each aid buys
seeds: [1, 2, 3, 4, 5]
episodes: 200

conditions:
  no_camera_grid: {settings: {hyperparameters: {camera_grid: []}}}
  shipped: {}
  no_action_traces: {settings: {hyperparameters: {action_traces: []}}}
  no_action_prior: {settings: {hyperparameters: {action_prior: []}}}
  no_loudness_reward: {settings: {hyperparameters: {loudness_reward: 0}}}
  no_remember_action: {settings: {hyperparameters: {remember_action: false}}}
