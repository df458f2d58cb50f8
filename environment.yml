# The pins that matter to pip users too are explained in pyproject.toml.
name: avrl
channels:
  - conda-forge
dependencies:
  - python=3.10.12
  - pytorch>=2.6,<2.9
  - numpy=1.23.5
  - setuptools<81
  - openal-soft # without it the Doom engine is silent
  - dotnet-sdk=8 # compiles the C# tests; later versions lack the netstandard2.1 pack
  - pip
  - pip:
      - --only-binary=vizdoom
      - -e .[dev]
