#!/usr/bin/env bash
# The project's one command. It sets up whatever each task needs.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/setup.sh
source scripts/cross.sh
source scripts/native.sh
source scripts/web.sh
source scripts/release.sh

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

build_web() {
  need_node
  build_site
  build_wasm_without_mining
  build_lib
  # So that a site can load any build from its server.
  cp lib/{lendwatt.global.js,nice.js,nice.global.js,external.js,worker.js,lendwatt.wasm} dist
}

build() {
  build_web
  step "Building the program"
  cargo build --locked --release --features page
}

check_style() {
  need_rust
  need_node
  step "Checking the style and types"
  cargo fmt --all --check
  npx biome ci --error-on-warnings
  npx tsc
}

check() {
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
  step "Running the Rust tests"
  cargo test --locked "$@"
}

# test_node FILTER FILE...: the files whose names hold FILTER, or else the tests whose names do.
test_node() {
  local filter=$1 file named=()
  shift
  for file; do [[ ${file##*/} != *"$filter"* ]] || named+=("$file"); done
  [ ${#named[@]} != 0 ] || named=("--test-name-pattern=$filter" "$@")
  need_browsers
  need_vulkan
  need_program jq jq
  step "Running the tests in Node and the browsers"
  node --import tsx --test --test-concurrency=1 --test-reporter=spec "${named[@]}"
}

# Both at once, since an example turns on the tests' features in the libraries.
build_with_test_upstream() { cargo build --locked --release --features page --bin lendwatt --example test-upstream; }

# In the builds' profiles, whose macros and build scripts are compiled already.
lint_every_build() {
  step "Running clippy"
  clippy --release --all-targets --features page
  clippy --release --package lendwatt --no-default-features
  clippy --profile web --target $WASM --package lendwatt-worker
  clippy --profile web --target $WASM --package lendwatt-worker --no-default-features
  check_native_targets
}

test_all() {
  check_style
  check_workflows
  build_web
  # This builds the program too. Its libraries have the tests' features, so its archive is not kept.
  test_rust --release --features page
  rm -rf $RELEASE
  pack_web
  pack_native "$(rustc --print host-tuple)" target/release

  # The tests in Node spend much of their time waiting.
  (
    renice -n 19 -p "$(exec sh -c 'echo $PPID')" >/dev/null
    lint_every_build
  ) &>target/lints.log &
  test_node "" tests/{browser,program,release}/*.test.ts
  wait $! || { cat target/lints.log && fail "clippy has found something."; }
  rm -rf $RELEASE
}

test_platforms() {
  [ "$(uname -sm)" = "Linux x86_64" ] || fail "The other platforms are emulated on x86-64 Linux, which this is not."
  need_rust
  package all
  build_with_test_upstream
  need_old_glibc
  need_qemu
  need_wine
  need_program unzip unzip
  test_node "$1" tests/platforms/*.test.ts
  [ -n "$1" ] || check_install
}

test_part() {
  case ${1:-all} in
    all) test_all ;;
    rust) test_rust -- "${@:2}" ;;
    browser)
      build_web
      build_with_test_upstream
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
