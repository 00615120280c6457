name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0
  CARGO_PROFILE_DEV_DEBUG: false

jobs:
  check:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      # Together these are .ci/run.
      matrix:
        include:
          - name: drivers
            run: ci/test all
          - name: hosts
            run: ci/hosts
          - name: gpus
            run: ci/gpus
    runs-on: ubuntu-latest
    # The scripts install Debian's packages, and Ubuntu has its browsers only as snaps.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - run: ${{ matrix.run }}
      - uses: actions/upload-artifact@v4
        if: matrix.name == 'hosts'
        with:
          name: pictures
          path: |
            target/scene.png
            target/screenshots
