#!/usr/bin/env bash
# The project's one command. It sets up whatever each task needs.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/setup.sh
source scripts/steps.sh
source scripts/cross.sh
source scripts/cluster.sh
source scripts/native.sh
source scripts/web.sh
source scripts/release.sh

NODE_FILES_AT_ONCE=3

usage() {
  cat <<'TEXT'
usage: ./x start [options]   build, and serve the page (options go to `lendwatt serve`)
       ./x build             target/release/lendwatt, the static site in dist/, and the npm package in lib/
       ./x lib               only lib/ (npm runs this before it packs)
       ./x package [TARGET...]
                             archives in release/: for this machine, for those targets, or for `all`
       ./x check             format, lints and types
       ./x test              every check and every test, but those of other platforms
       ./x test rust|browser|platforms [FILTER]
                             only those tests, or the ones among them whose names hold FILTER
       ./x bench [part...]   the figures in docs/performance.md
TEXT
}

build() {
  build_web
  step "Building the program"
  cargo build --locked --release --features page
}

check_style() {
  need_rust
  need_node
  cargo fmt --all --check
  npx biome ci --error-on-warnings
  npx tsc
}

check() {
  step "Checking the style and types"
  check_style
  step "Running clippy"
  clippy --all-targets
  clippy --package lendwatt --no-default-features
  clippy --target $WASM --package lendwatt-worker
  clippy --target $WASM --package lendwatt-worker --no-default-features
}

# test_rust CARGO_ARGUMENT...
test_rust() {
  need_rust
  need_vulkan
  need_nvrtc
  need_session_bus
  step "Running the Rust tests"
  cargo test --locked "$@"
}

need_test_tools() {
  need_browsers
  need_vulkan
  need_session_bus
  need_program jq jq
  need_program ps procps
}

# test_node FILTER FILE...: the files whose names hold FILTER, or else the tests whose names do.
test_node() {
  local filter=$1 file named=()
  shift
  for file; do [[ ${file##*/} != *"$filter"* ]] || named+=("$file"); done
  [ ${#named[@]} != 0 ] || named=("--test-name-pattern=$filter" "$@")
  node --import tsx --test --test-concurrency=$NODE_FILES_AT_ONCE --test-reporter=spec "${named[@]}"
}

# Both at once, since an example turns on the tests' features in the libraries.
build_with_test_upstream() { cargo build --locked --release --features page --bin lendwatt --example test-upstream; }

# In the builds' profiles, whose macros and build scripts are compiled already.
lint_every_build() {
  clippy --release --all-targets --features page
  clippy --release --package lendwatt --no-default-features
  clippy --profile web --target $WASM --package lendwatt-worker
  clippy --profile web --target $WASM --package lendwatt-worker --no-default-features
}

install_for_tests() {
  need_rust
  need_node
  need_nvrtc
  need_test_tools
}

# The program's libraries have the tests' features, so these archives are not kept.
pack_for_tests() {
  rm -rf $RELEASE
  pack_web
  pack_native "$(rustc --print host-tuple)" target/release
}

# One after the other, since Cargo lets only one command build in target/ at a time.
test_and_lint_rust() {
  timed "Running the Rust tests" cargo test --locked --release --features page --no-fail-fast
  timed "Running clippy" lint_every_build
}

test_all() {
  keep_times
  timed "Installing what is missing" install_for_tests
  timed "Checking the style and types" check_style
  timed "Checking the workflows" check_workflows
  timed "Building the site and the package" build_web
  timed "Building the program and the Rust tests" cargo test --locked --release --features page --no-run
  timed "Packing the archives" pack_for_tests

  # The tests in Node spend much of their time waiting, which leaves room for the others.
  beside test_and_lint_rust
  beside timed "Running the tests in Node and the browsers" test_node "" tests/{browser,program,release}/*.test.ts
  join_side_steps
  rm -rf $RELEASE
  conclude
}

install_for_platforms() {
  need_rust
  need_test_tools
  need_old_glibc
  need_qemu
  need_wine
  need_cluster
  need_desktop
  need_program unzip unzip
  need_program prometheus prometheus
}

test_platforms() {
  [ "$(uname -sm)" = "Linux x86_64" ] || fail "The other platforms are emulated on x86-64 Linux, which this is not."
  keep_times
  timed "Installing what is missing" install_for_platforms
  timed "Packing every system's archives" package all
  timed "Building the test pool" build_with_test_upstream
  # The emulated systems share one wine and one display.
  NODE_FILES_AT_ONCE=1 timed "Running the platforms' tests" test_node "$1" tests/platforms/*.test.ts
  if [ -z "$1" ]; then
    timed "Running clippy for macOS and Windows" lint_other_systems
    timed "Installing the program from a git URL" check_install
  fi
  conclude
}

test_part() {
  case ${1:-all} in
    all) test_all ;;
    rust) test_rust -- "${@:2}" ;;
    browser)
      build_web
      build_with_test_upstream
      need_test_tools
      test_node "${2:-}" tests/{browser,program}/*.test.ts
      ;;
    platforms) test_platforms "${2:-}" ;;
    *) usage >&2 && exit 2 ;;
  esac
}

build_yardsticks() {
  local host target kind
  host=$(rustc --print host-tuple)
  for target in "$host" $WASM; do
    [ "$target" = "$host" ] && kind=bin || kind=cdylib
    cargo build --locked --release --package qp-poseidon-core --target "$target"
    for source in benches/*.rs; do
      rustc --edition 2024 -O "$source" --target "$target" --crate-type $kind --out-dir target/yardstick \
        --extern "qp_poseidon_core=target/$target/release/libqp_poseidon_core.rlib"
    done
  done
}

case ${1:-} in
  start)
    build
    exec target/release/lendwatt serve "${@:2}"
    ;;
  build) build ;;
  package)
    need_rust
    package "${@:2}"
    ;;
  lib)
    # As a script of npm's, this finds the packages installed, and must not install them again.
    [ -n "${npm_lifecycle_event:-}" ] || need_node
    build_lib
    ;;
  check) check ;;
  test) test_part "${@:2}" ;;
  bench)
    build
    need_browsers
    need_vulkan
    cargo build --locked --release --features page --example test-upstream
    build_yardsticks
    exec node --import tsx benches/main.ts "${@:2}"
    ;;
  help | -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
