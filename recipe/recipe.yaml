# A conda package of the program and the Python package; docs/install.md says how to build it.
package:
  name: bvsweep
  version: 2.0.0

source:
  path: ..

build:
  string: ${{ mpi }}_py${{ python | version_to_buildstring }}h${{ hash }}_0
  script:
    env:
      CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL", default="4") }}
    content: python -m pip install . --no-deps --no-build-isolation

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.22
    - ninja
  host:
    - ${{ mpi }}
    - eigen >=3.4
    - fmt >=8.1
    - hdf5 >=1.14 nompi*
    - libboost-devel >=1.74
    - libiconv
    - muparser >=2.3.3
    - openssl
    - xsimd >=8.1
    - zlib >=1.2.9
    - python
    - pip
    - scikit-build-core >=0.10
  run:
    - ${{ mpi }}
    - python
    - cloudpickle >=2.2
    - h5py >=3.8
    - matplotlib-base >=3.8
    - numpy >=1.24
    - openpyxl >=3.1
    - pandas >=2.1
    - plotly >=5.18
    - pyarrow >=14
    - xarray >=2025.1

tests:
  - script: bash try_installation.sh "$PREFIX"
    files:
      recipe:
        - try_installation.sh
    requirements:
      run:
        - scikit-learn

about:
  summary: Split a model's error into bias, variance and noise, and draw the result
