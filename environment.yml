# All that builds and runs bvsweep, for a machine on which you cannot install packages.
# jobs/quickstart.sh and tests/run.sh use it when they must; see docs/install.md.
name: bvsweep
channels:
  - conda-forge
dependencies:
  # The program
  - c-compiler
  - cxx-compiler
  - cmake >=3.22
  - make
  - openmpi
  - eigen >=3.4
  - fmt >=8.1
  - hdf5 >=1.14 nompi*
  - libboost-devel >=1.74
  - libiconv
  - muparser >=2.3.3
  - openssl
  - xsimd >=8.1
  - zlib >=1.2.9
  # The Python package
  - python >=3.11
  - pip
  - setuptools >=64
  - cloudpickle >=2.2
  - h5py >=3.8
  - matplotlib-base >=3.8
  - plotly >=5.18
  - numpy >=1.24
  - openpyxl >=3.1
  - pandas >=2.1
  - pyarrow >=14
  - xarray >=2025.1
  # Estimators and tests
  - scikit-learn
  - polars
  - catch2 >=2.13
