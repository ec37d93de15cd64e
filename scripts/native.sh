# What only the native program's checks need. It uses the helpers of setup.sh.

NVRTC=13.0.88
FOREIGN_TARGETS=(aarch64-apple-darwin x86_64-pc-windows-msvc)

# NVRTC compiles with no GPU at hand. The shipped PTX is compared with this version's output.
need_nvrtc() {
  [ "$(uname)" = Linux ] || return 0
  from_conda nvrtc-$NVRTC cuda-nvrtc=$NVRTC ||
    fail "The tests need NVRTC $NVRTC, which comes from conda-forge. Install micromamba, and try again."
  local libraries=("$CACHE/nvrtc-$NVRTC"/targets/*/lib)
  export LD_LIBRARY_PATH=${libraries[0]}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

need_target() {
  local conda_rust=$CACHE/rust-$CONDA_RUST
  [ ! -d "$(rustc --print target-libdir --target "$1")" ] || return 0
  if [ -e "$conda_rust/.complete" ]; then
    "$(command -v micromamba || command -v mamba || command -v conda)" install --yes --quiet --prefix "$conda_rust" \
      --override-channels --channel conda-forge "rust-std-$1=$CONDA_RUST" >&2
  else
    rustup target add "$1"
  fi || fail "Rust's standard library for $1 could not be installed."
}

# The network and the server are left out, because they compile C.
check_native_targets() {
  local target
  step "Type-checking for macOS and Windows"
  for target in "${FOREIGN_TARGETS[@]}"; do
    need_target "$target"
    clippy --release --package lendwatt --target "$target" --no-default-features --features cuda
  done
}

# As a user would, but from a snapshot of the working tree, and with the dependencies already built.
check_install() {
  local place program
  step "Installing from a git URL"
  place=$(mktemp -d)
  git init --quiet "$place/source"
  git --git-dir "$place/source/.git" --work-tree . add --all
  git -C "$place/source" -c user.name=test -c user.email=test@localhost \
    commit --quiet --no-gpg-sign --no-verify --message snapshot
  cargo install --quiet --locked --git "file://$place/source" --root "$place" --target-dir target lendwatt
  program=("$place/bin/lendwatt" --json --allow-software --data "$place/data")
  (
    cd "$place"
    "${program[@]}" scan nice --base 10 --start 47 --size 53 | grep '"number":"69"'
    "${program[@]}" scan quantus --header "$(printf '%064d' 0)" --nonce 0 --count 1 --difficulty 1 | grep '"hits":\["0'
  )
  rm -rf "$place"
  # That build left a program with no page in target/.
  cargo build --quiet --locked --release --features page
}
