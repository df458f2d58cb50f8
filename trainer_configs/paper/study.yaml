# The paper's conditions, with avrl's general config beside them. The format is explained in docs/studies.md.
title: Augmenting visual information with raw audio data, reproduced
seeds: [1, 2, 3, 4, 5]
episodes: 100

conditions:
  rooms_vision:
    label: Rooms, vision
    config: ppo.yaml
    settings: &vision {hyperparameters: {senses: vision}}
    published: {reward: 0.2}
  rooms_audio:
    label: Rooms, audio
    config: ppo.yaml
    settings: &audio {hyperparameters: {senses: audio}}
    published: {reward: 0.48}
  rooms_both:
    label: Rooms, both
    config: ppo.yaml
    tests: [muted]
    published: {success: 1, reward: 1}
  rooms_both_stereo:
    label: Rooms, both, with two ears
    config: ppo.yaml
    options: {channels: 2}
    tests: [muted]
  rooms_both_mean:
    label: Rooms, both, with the mean of the ears
    config: ppo.yaml
    options: {mono: mean}
    tests: [muted]
  rooms_vision_curious:
    label: Rooms, vision, curiosity
    config: ppo.yaml
    settings:
      <<: *vision
      reward_signals: &curious {curiosity: {gamma: 0.99, strength: 0.02}}
    published: {reward: 0.2}
  rooms_audio_curious:
    label: Rooms, audio, curiosity
    config: ppo.yaml
    settings: {<<: *audio, reward_signals: *curious}
    published: {reward: 0.5}
  rooms_both_curious:
    label: Rooms, both, curiosity
    config: ppo.yaml
    settings: {reward_signals: *curious}
    tests: [muted]
    published: {success: 1, reward: 1}
  rooms_both_50:
    label: Rooms, both, audio on 50%
    config: ppo.yaml
    settings: {hyperparameters: {audio_probability: 0.5}}
  rooms_both_75:
    label: Rooms, both, audio on 75%
    config: ppo.yaml
    settings: {hyperparameters: {audio_probability: 0.75}}
  rooms_both_dense:
    label: Rooms, both, dense audio
    config: ppo.yaml
    settings: {hyperparameters: {audio_encoder: raw}}
    tests: [muted]
  rooms_both_lstm:
    label: Rooms, both, spectrogram and LSTM
    config: ppo.yaml
    settings: {hyperparameters: {audio_encoder: spectrogram}}
    tests: [muted]

  doom_dqn_vision:
    label: Doom DQN, vision
    config: dqn.yaml
    settings: *vision
    published: {success: 0.43}
  doom_dqn_both:
    label: Doom DQN, both
    config: dqn.yaml
    tests: [muted]
    published: {success: 0.87}
  doom_dqn_both_20:
    label: Doom DQN, both, audio on 20%
    config: dqn.yaml
    settings: {hyperparameters: {audio_probability: 0.2}}
  doom_dqn_both_50:
    label: Doom DQN, both, audio on 50%
    config: dqn.yaml
    settings: {hyperparameters: {audio_probability: 0.5}}
  doom_ppo_vision:
    <<: &doom_ppo
      config: ppo.yaml
      env: doom
      options: {audio: nearness, rate: 11025}
      steps: 200000
    label: Doom PPO, vision
    settings: *vision
    published: {reward: -1300}
  doom_ppo_both:
    <<: *doom_ppo
    label: Doom PPO, both
    tests: [muted]
    published: {reward: -550}

  avrl_rooms:
    label: Rooms, avrl's general config
    tests: [muted]
  avrl_rooms_vision:
    label: Rooms, avrl's general config, vision only
    settings: *vision
  avrl_doom:
    label: Doom, avrl's general config
    env: doom
    tests: [muted]
  avrl_doom_vision:
    label: Doom, avrl's general config, vision only
    env: doom
    settings: *vision

comparisons:
  - [rooms_both, rooms_vision]
  - [rooms_both_stereo, rooms_vision]
  - [rooms_audio, rooms_vision]
  - [rooms_both, rooms_both_mean]
  - [rooms_vision_curious, rooms_vision]
  - [rooms_audio_curious, rooms_audio]
  - [rooms_both_curious, rooms_both]
  - [rooms_both_50, rooms_vision]
  - [rooms_both_75, rooms_vision]
  - [doom_ppo_both, doom_ppo_vision]
  - [doom_dqn_both, doom_dqn_vision]
  - [doom_dqn_both_20, doom_dqn_vision]
  - [doom_dqn_both_50, doom_dqn_vision]

figures:
  - title: "Figure 4: vision, and vision with audio, in Doom"
    conditions: [doom_ppo_vision, doom_ppo_both, doom_dqn_vision, doom_dqn_both, avrl_doom, avrl_doom_vision]
  - title: "Figure 5: each sense, with and without curiosity, in Rooms"
    conditions: [rooms_vision, rooms_audio, rooms_both, rooms_vision_curious, rooms_audio_curious, rooms_both_curious]
  - title: "Figure 6: the rewards of each sense, in Rooms"
    kind: box
    conditions: [rooms_vision, rooms_audio, rooms_both, avrl_rooms_vision, avrl_rooms]
  - title: "Figure 7: occasional audio, in Doom"
    conditions: [doom_dqn_vision, doom_dqn_both_20, doom_dqn_both_50, doom_dqn_both]
  - title: "Figure 8: occasional audio, in Rooms"
    conditions: [rooms_vision, rooms_both_50, rooms_both_75, rooms_both]
  - title: The paper's three audio networks beside avrl's general config, in Rooms
    conditions: [rooms_both, rooms_both_dense, rooms_both_lstm, avrl_rooms, avrl_rooms_vision]
  - title: One ear, two ears and their mean, in Rooms
    conditions: [rooms_vision, rooms_both, rooms_both_stereo, rooms_both_mean]
