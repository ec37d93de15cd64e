name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Linux, ./x test ${{ matrix.part }}
    strategy:
      fail-fast: false
      matrix:
        part: [all, platforms]
    runs-on: ubuntu-24.04
    # As root, ./x installs all that it needs.
    container:
      image: node:22-bookworm
      options: --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$PWD"
      - run: ./x test ${{ matrix.part }}

  native:
    name: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The targets that are released.
          - { runner: windows-2025, target: x86_64-pc-windows-gnu, backend: dx12 }
          - { runner: macos-15, target: aarch64-apple-darwin, backend: metal }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      CARGO_BUILD_TARGET: ${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/release/lendwatt
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          targets: ${{ matrix.target }}
      - run: cargo test --locked --release --lib
      - run: cargo build --locked --release
      - run: '"$PROGRAM" selftest --backend cpu'
      - name: Self-test on ${{ matrix.backend }}, if the runner has it
        env:
          BACKEND: ${{ matrix.backend }}
        run: |
          if "$PROGRAM" devices --json | jq --exit-status 'any(.gpus[].backends[]; . == env.BACKEND)'; then
            "$PROGRAM" selftest --backend "$BACKEND" --allow-software
          else
            echo "::warning::This runner has no $BACKEND adapter, so that self-test was skipped."
          fi
