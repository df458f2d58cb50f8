# What stands beside av_ppo.yaml: ./run avrl reproduce benchmarks/other_configs.yaml
title: The other configs
seeds: [1, 2, 3, 4, 5]
episodes: 200

conditions:
  doom_dqn: {config: av_dqn.yaml, env: doom}
  rooms_search: {config: search.yaml}
  rooms_incurious: {settings: {hyperparameters: {sound_curiosity: 0}}}
