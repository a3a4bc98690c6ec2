# The library, its headers and the command, for the CPU. scripts/conda-package builds it.
package:
  name: pinna
  version: 0.2.0

source:
  path: ..

build:
  number: 0
  script:
    # The build fetches two pinned wheels for their weights, which conda's builds usually forbid.
    - unset PIP_NO_INDEX
    - >-
      cmake -S . -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_PREFIX_PATH=$PREFIX
      -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=32
      -DPython3_EXECUTABLE=$BUILD_PREFIX/bin/python
    - cmake --build conda-build --parallel $CPU_COUNT
    - cmake --install conda-build --strip

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cmake
    - ninja
    - pkg-config
    - python 3.12.*
    - pip
  host:
    - libtorch >=2.10 cpu*
    - ffmpeg * lgpl*
    - libcurl
    - openssl
    - libhwy
    - libutf8proc
    - icu
    - yaml-cpp
    - zlib
    - spdlog
    - sdl3
    - nlohmann_json
    - xxhash
    - cli11 >=2.6
    - libboost-headers >=1.86
  ignore_run_exports:
    from_package: [xxhash]

tests:
  - script:
      - pinna --model tiny $PREFIX/share/pinna/sample.mp3 | grep "This short recording"

about:
  summary: Speech recognition on LibTorch
  license: Apache-2.0
  license_file: LICENSE
