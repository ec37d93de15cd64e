# What only the native program's checks need. It uses the helpers of setup.sh.

NVRTC=13.0.88
MAC=aarch64-apple-darwin

# NVRTC compiles with no GPU at hand. The shipped PTX is compared with this version's output.
need_nvrtc() {
  [ "$(uname)" = Linux ] || return 0
  from_conda nvrtc-$NVRTC cuda-nvrtc=$NVRTC ||
    fail "The tests need NVRTC $NVRTC, which comes from conda-forge. Install micromamba, and try again."
  local libraries=("$CACHE/nvrtc-$NVRTC"/targets/*/lib)
  export LD_LIBRARY_PATH=${libraries[0]}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

need_session_bus() { [ "$(uname)" != Linux ] || need_program dbus-daemon dbus-daemon; }

# Nothing is linked, so the libraries' C is given to a compiler that does nothing. What that leaves must not
# reach a real build, so it has a folder of its own.
lint_other_systems() {
  local -x TARGET_CC=true TARGET_AR=true CARGO_TARGET_DIR=target/other-systems
  need_target $MAC
  need_target $WINDOWS
  clippy --release --target $MAC --features page
  clippy --release --target $WINDOWS --features page --package lendwatt --package lendwatt-launcher
}

check_workflows() {
  from_conda actionlint actionlint shellcheck || fail "actionlint comes from conda-forge. Install micromamba."
  actionlint
}

# As a user would, but from a snapshot of the working tree, and with the dependencies already built.
check_install() {
  local place program
  place=$(mktemp -d)
  git init --quiet "$place/source"
  git --git-dir "$place/source/.git" --work-tree . add --all
  git -C "$place/source" -c user.name=test -c user.email=test@localhost \
    commit --quiet --no-gpg-sign --no-verify --message snapshot
  # Cargo takes whatever target/ holds as current for a source from git.
  cargo build --quiet --locked --release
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
