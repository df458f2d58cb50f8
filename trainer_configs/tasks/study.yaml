# Trains each task's config, and tests it with and without sound. The format is explained in docs/studies.md.
title: Hearing tasks in Rooms
seeds: [1, 2, 3]
episodes: 200

conditions:
  falling_silent:
    label: Silent after 3 s
    config: falling_silent.yaml
    tests: &tests [muted, random]
  distractors:
    label: Two silent distractors
    config: distractors.yaml
    tests: *tests
  sounding_distractors:
    label: Two distractors with unheard sounds
    config: sounding_distractors.yaml
    test_options: {distractor_sound: "generated:1"}
    tests: *tests
  unheard_sounds:
    label: Unheard sounds
    config: unheard_sounds.yaml
    test_options: {sound: "generated:1"}
    tests: *tests
  unseen_layouts:
    label: Unseen layouts
    config: unseen_layouts.yaml
    test_options: {layout: "generated:1"}
    tests: *tests
  moving_target:
    label: Moving target
    config: moving_target.yaml
    tests: *tests
  through_walls:
    label: Through walls, in noise
    config: through_walls.yaml
    tests: *tests
  through_doorways:
    label: Through doorways
    config: through_doorways.yaml
    tests: *tests
