# What only the native program's checks need. It uses the helpers of setup.sh.

NVRTC=13.0.88
FOREIGN_TARGETS=(aarch64-apple-darwin x86_64-pc-windows-msvc)

# NVRTC compiles with no GPU at hand. The shipped PTX is compared with this version's output.
need_nvrtc() {
  from_conda nvrtc-$NVRTC cuda-nvrtc=$NVRTC ||
    fail "The tests need NVRTC $NVRTC, which comes from conda-forge. Install micromamba, and try again."
  export LENDWATT_TEST_NVRTC=$CACHE/nvrtc-$NVRTC/targets/$(uname -m)-linux/lib
}

# The network and the server are left out, because they compile C.
check_native_targets() {
  local target
  step "Type-checking for macOS and Windows"
  for target in "${FOREIGN_TARGETS[@]}"; do
    [ -d "$(rustc --print target-libdir --target "$target")" ] || rustup target add "$target"
    cargo clippy --locked --package lendwatt --target "$target" --no-default-features --features cuda -- -D warnings
  done
}
