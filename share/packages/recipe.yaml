# For rattler-build; see share/doc/install.md.
package:
  name: muster
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  script:
    - >-
      cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib
      -DCMAKE_PREFIX_PATH="$PREFIX" -DMPI_HOME="$PREFIX" -DMUSTER_PYTHON_DIR="${SP_DIR#"$PREFIX"/}"
    - cat build-conda/left-out
    - cmake --build build-conda --parallel "$CPU_COUNT"
    - cmake --install build-conda

requirements:
  build:
    - gcc_${{ target_platform }} 14.*
    - gxx_${{ target_platform }} 14.*
    - gfortran_${{ target_platform }} 14.*
    - sysroot_${{ target_platform }} 2.28.*
    - cmake
    - ninja
    - pkg-config
  host:
    - blosc
    - cairo
    - cli11
    - elfutils
    - fmt
    - hdf5 * nompi*
    - libadios2 * nompi*
    - libdeflate
    - libnetcdf * nompi*
    - libutf8proc
    - openmpi
    - python 3.13.*
    - simdjson
    - tbb-devel
    - udunits2
    - xxhash
    - zlib
    - zstd
    # Only for the pkg-config files of Cairo and libdw, which name these.
    - expat
    - freetype
    - liblzma-devel
    - xorg-xorgproto
  run:
    - fonts-conda-forge
    - numpy
    - python
    - udunits2

tests:
  - script:
      - muster array merge tests/data/fms/ocean.nc.* --verify -o ocean.nc
      - muster array diff ocean.nc tests/data/fms/expected/temp.npy -v temp
      - muster array plot ocean.nc -v ssh -o ssh.png
      - muster array merge tests/data/adios/adios2-bp5/run.bp -o run.zarr
      - python -c "import muster; print(muster.open_arrays('ocean.nc')['temp'][0, 0, 0])"
      - mpirun --allow-run-as-root -n 1 muster-mpi trace merge tests/data/clog2/comms6/ranks -o run.mtr
      - muster trace report run.mtr -o run.html
    files:
      source:
        - tests/data/adios/adios2-bp5/
        - tests/data/clog2/comms6/
        - tests/data/fms/

about:
  summary: Merge and query the per-rank files of parallel jobs
