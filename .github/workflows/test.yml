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
      - uses: dtolnay/rust-toolchain@stable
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
          - { runner: windows-2025, backend: dx12 }
          - { runner: macos-15, backend: metal }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@stable
      - run: cargo test --locked --release --lib
      - run: cargo build --locked --release
      - run: target/release/lendwatt selftest --backend cpu
      - name: Self-test on ${{ matrix.backend }}, if the runner has it
        env:
          BACKEND: ${{ matrix.backend }}
        run: |
          if target/release/lendwatt devices --json | jq --exit-status 'any(.gpus[].backends[]; . == env.BACKEND)'; then
            target/release/lendwatt selftest --backend "$BACKEND" --allow-software
          else
            echo "::warning::This runner has no $BACKEND adapter, so that self-test was skipped."
          fi
