# Finds or installs the tools that ./x needs. Tools that a machine lacks go into a cache outside the
# checkout, from conda-forge where micromamba, mamba or conda is at hand and otherwise from source.

CACHE=${LENDWATT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lendwatt}
WASM=wasm32-unknown-unknown
MIN_RUST=1.95
CONDA_RUST=1.96.0
MIN_NODE=20.19
TRUNK=0.21.14
BINARYEN=121
WASM_BINDGEN=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)

step() { printf '\n== %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2 && exit 1; }
has() { command -v "$1" >/dev/null; }
clippy() { cargo clippy --locked "$@" -- -D warnings; }
use() { PATH=$CACHE/$1/bin:$PATH; }

# at_least MINIMUM COMMAND...: whether the first number that the command prints is that high.
at_least() {
  local found
  found=$("${@:2}" 2>/dev/null | grep -Eo '[0-9]+(\.[0-9]+)*' | head -n 1) || return 1
  printf '%s\n' "$1" "$found" | sort -V -C
}

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

# from_conda NAME PACKAGE...
from_conda() {
  local folder=$CACHE/$1 conda
  if [ ! -e "$folder/.complete" ]; then
    conda=$(find_conda) || return 1
    step "Installing ${*:2} from conda-forge into $folder"
    rm -rf "$folder"
    "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "${@:2}" >&2 ||
      return 1
    touch "$folder/.complete"
  fi
  use "$1"
}

# from_source NAME PROGRAM CARGO_INSTALL_ARGUMENT...
from_source() {
  if [ ! -x "$CACHE/$1/bin/$2" ]; then
    step "Building $2 into $CACHE/$1"
    cargo install --quiet --root "$CACHE/$1" --bin "$2" --debug --config profile.dev.debug=false "${@:3}" ||
      return 1
  fi
  use "$1"
}

has_wasm_rust() {
  at_least $MIN_RUST rustc --version && [ -d "$(rustc --print target-libdir --target $WASM)" ] &&
    cargo clippy --version &>/dev/null && cargo fmt --version &>/dev/null
}

with_rustup() {
  # Once conda-forge's toolchain is in use, changing back would rebuild everything.
  [ ! -e "$CACHE/rust-$CONDA_RUST/.complete" ] && has rustup && at_least $MIN_RUST rustc --version &&
    rustup target add $WASM && rustup component add clippy rustfmt
}

need_rust() {
  has cc || from_apt build-essential || fail "A C compiler is needed. Install your system's, as cc."
  has_wasm_rust || with_rustup || from_conda rust-$CONDA_RUST rust=$CONDA_RUST rust-std-$WASM=$CONDA_RUST ||
    fail "Rust $MIN_RUST or later is needed, with the $WASM target, and neither rustup nor conda-forge could
supply it. Install rustup (and run 'rustup update') or micromamba, check the network, and try again."
}

need_node() {
  at_least $MIN_NODE node --version && has npm || from_conda node-22 nodejs=22 ||
    fail "Node.js $MIN_NODE or later is needed, with npm. Install it, or micromamba, and try again."
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    step "Installing the npm packages"
    npm ci --no-audit --no-fund --ignore-scripts
  fi
}

need_bundlers() {
  at_least $TRUNK trunk --version || from_conda trunk-$TRUNK trunk=$TRUNK ||
    from_source trunk-$TRUNK trunk trunk@$TRUNK --locked || fail "trunk $TRUNK could not be installed."

  # Older ones, such as Debian 12's, write a module that dies as it starts.
  at_least $BINARYEN wasm-opt --version || from_conda binaryen-$BINARYEN binaryen=$BINARYEN ||
    { npm install --silent --prefix "$CACHE/binaryen-npm-$BINARYEN" binaryen@$BINARYEN &&
      PATH=$CACHE/binaryen-npm-$BINARYEN/node_modules/.bin:$PATH; } ||
    fail "wasm-opt $BINARYEN, from Binaryen, could not be installed."

  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $WASM_BINDGEN" ] ||
    from_source "wasm-bindgen-$WASM_BINDGEN" wasm-bindgen "wasm-bindgen-cli@$WASM_BINDGEN" --no-default-features ||
    fail "wasm-bindgen $WASM_BINDGEN could not be installed."
}

# System packages are installed only for root, as on a CI machine. Others are told what is missing.
from_apt() {
  has apt-get && [ "$(id -u)" = 0 ] || return 1
  step "Installing $*"
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

find_chromium() {
  CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || command -v google-chrome ||
    command -v "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")}
}

find_firefox() {
  FIREFOX=${FIREFOX:-$(command -v firefox-esr || command -v firefox ||
    command -v /Applications/Firefox.app/Contents/MacOS/firefox)}
}

need_browsers() {
  find_chromium || { from_apt chromium && find_chromium; } ||
    fail "Chromium is needed. Install it, or set CHROMIUM to the path of Chromium or Chrome."
  find_firefox || { from_apt firefox-esr && find_firefox; } ||
    fail "Firefox is needed. Install it, or set FIREFOX to its path."
  export CHROMIUM FIREFOX
  [ "$(uname)" = Linux ] || return 0
  need_program WebKitWebDriver webkit2gtk-driver
  need_display
}

need_vulkan() {
  [ "$(uname)" != Linux ] || compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null ||
    compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null || from_apt mesa-vulkan-drivers libvulkan1 ||
    fail "A Vulkan driver is needed. Mesa's software one will do: install mesa-vulkan-drivers."
}
