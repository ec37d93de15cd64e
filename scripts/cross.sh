# Builds for other systems from Linux, and installs what runs those builds here. It uses the helpers of setup.sh.

LINUX=x86_64-unknown-linux-gnu
ARM=aarch64-unknown-linux-gnu
WINDOWS=x86_64-pc-windows-gnu
GLIBC=2.17
ZIG=0.15.2
ZIGBUILD=0.24.1
# Its wine is version 10. Debian 12's lacks a library that Rust's own needs.
WINE_DEBIAN=trixie

need_target() {
  local conda_rust=$CACHE/rust-$CONDA_RUST
  [ ! -d "$(rustc --print target-libdir --target "$1")" ] || return 0
  if [ -e "$conda_rust/.complete" ]; then
    "$(find_conda)" install --yes --quiet --prefix "$conda_rust" --override-channels --channel conda-forge \
      "rust-std-$1=$CONDA_RUST" >&2
  else
    rustup target add "$1"
  fi || fail "Rust's standard library for $1 could not be installed. rustup has every target."
}

# need_program PROGRAM DEBIAN_PACKAGE...
need_program() {
  has "$1" || from_apt "${@:2}" || fail "$1 is needed. On Debian, install ${*:2}."
}

# Zig links against a glibc that is older than this machine's, and for any processor.
need_zig() {
  local folder=$CACHE/zig-$ZIG-$ZIGBUILD
  if [ ! -e "$folder/.complete" ]; then
    step "Installing Zig into $folder"
    { python3 -m venv "$folder" || { from_apt python3-venv && python3 -m venv --clear "$folder"; }; } &&
      "$folder/bin/pip" install --quiet "ziglang==$ZIG" "cargo-zigbuild==$ZIGBUILD" ||
      fail "Zig could not be installed. It needs Python 3 with venv."
    touch "$folder/.complete"
  fi
  export CARGO_ZIGBUILD_PYTHON_PATH=$folder/bin/python
  PATH=$PATH:$folder/bin
}

# cargo_for TARGET CARGO_BUILD_ARGUMENT...
cargo_for() {
  need_target "$1"
  case $1 in
    *-linux-gnu)
      need_zig
      cargo zigbuild --locked --release --target "$1.$GLIBC" "${@:2}"
      ;;
    "$WINDOWS")
      need_program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
      cargo build --locked --release --target "$1" "${@:2}"
      ;;
    *) cargo build --locked --release --target "$1" "${@:2}" ;;
  esac
}

need_old_glibc() {
  from_conda glibc-$GLIBC sysroot_linux-64=$GLIBC || fail "glibc $GLIBC comes from conda-forge. Install micromamba."
  export OLD_GLIBC=$CACHE/glibc-$GLIBC/x86_64-conda-linux-gnu/sysroot/lib64
}

need_qemu() {
  need_program qemu-aarch64 qemu-user
  [ -d /usr/aarch64-linux-gnu/lib ] || from_apt libc6-arm64-cross || fail "Install libc6-arm64-cross."
  export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
}

need_display() {
  need_program Xvfb xvfb xauth
  need_program xdotool xdotool
}

# A window manager, a bus, and what the stand-ins for a desktop's services and players need.
need_desktop() {
  need_program openbox openbox
  need_program wmctrl wmctrl
  need_program xlogo x11-apps
  need_program dbus-daemon dbus
  /usr/bin/python3 -c 'import ctypes, dbus, gi; ctypes.CDLL("libXss.so.1")' 2>/dev/null ||
    from_apt python3-dbus python3-gi libxss1 || fail "On Debian, install python3-dbus, python3-gi and libxss1."
}

need_wine() {
  export WINE_ROOT=$CACHE/wine-$WINE_DEBIAN
  [ ! -e "$WINE_ROOT/.complete" ] || return 0
  [ "$(id -u)" = 0 ] || fail "wine runs in a Debian of its own, which only root can make. Use a container or a virtual machine."
  need_program mmdebstrap mmdebstrap debian-archive-keyring
  step "Installing wine into $WINE_ROOT"
  rm -rf "$WINE_ROOT"
  mmdebstrap --quiet --variant=essential --include=wine,wine64,mesa-vulkan-drivers,libvulkan1,libfreetype6,fonts-dejavu-core \
    $WINE_DEBIAN "$WINE_ROOT" || fail "wine could not be installed."
  touch "$WINE_ROOT/.complete"
}
