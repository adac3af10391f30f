# PyPI's PyTorch would bring gigabytes of GPU libraries.
channels:
  - conda-forge
dependencies:
  - python 3.12
  - pip
  - pytorch-cpu
