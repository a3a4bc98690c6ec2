# Builds and tests the packages of a tag, and keeps them as the run's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:
    inputs:
      torch:
        description: pip's requirement for the torch of the wheels
        default: torch

permissions:
  contents: read

jobs:
  wheel:
    # A wheel needs the C and C++ runtimes of the system that built it, so that is an old one.
    runs-on: ubuntu-22.04
    strategy:
      matrix:
        python: ["3.11", "3.12", "3.13"]
    env:
      CC: gcc-12
      CXX: g++-12
      TORCH: ${{ inputs.torch || 'torch' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: scripts/wheel-check "$TORCH"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.python }}
          path: build/wheel/*.whl
          if-no-files-found: error

  package:
    runs-on: ubuntu-22.04
    strategy:
      matrix:
        include:
          - {name: conda, script: conda-package, files: build/conda/linux-64/*.conda}
          - {name: archive, script: package-check, files: build/archive/*.tar.gz}
    steps:
      - uses: actions/checkout@v4
      - run: scripts/${{ matrix.script }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ matrix.files }}
          if-no-files-found: error
