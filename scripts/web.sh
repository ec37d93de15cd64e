# Builds the site and the npm package. It uses the helpers of setup.sh.
#
# The package holds two wasm builds, which take minutes. `npm pack` and `npm install` from a git URL each
# ask for them again, the second in a fresh clone, so the latest pair is kept with a digest of its sources.

WASM_BUILDS=target/www
KEPT_WASM=$CACHE/wasm
NOTICES=THIRD-PARTY-NOTICES.txt

wasm_digest() {
  {
    find src generated kernels-u32 .cargo Cargo.toml Cargo.lock Trunk.toml www/worker/Trunk.toml scripts/setup.sh \
      scripts/notices.ts -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat
    grep -h data-trunk index.html www/worker/without-mining.html
  } | node -p 'crypto.createHash("sha256").update(fs.readFileSync(0)).digest("hex")'
}

# has_wasm FOLDER DIGEST
has_wasm() { [ "$(cat "$1/digest" 2>/dev/null)" = "$2" ]; }

# copy_wasm FROM TO: the digest goes last, so that a copy that was cut short is not believed.
copy_wasm() {
  rm -rf "$2/digest" "$2/full" "$2/nice"
  mkdir -p "$2" && cp -R "$1/full" "$1/nice" "$2" && cp "$1/digest" "$2"
}

notices() { node --import tsx scripts/notices.ts "$@"; }

# Offline, trunk takes wasm-bindgen and wasm-opt from PATH.
run_trunk() { trunk build --offline --locked "$@" >&2; }

build_site() {
  need_rust
  need_bundlers
  step "Building the worker and the page"
  cargo fetch --locked --quiet
  run_trunk
}

# It follows build_site.
build_wasm_without_mining() {
  step "Building the worker without mining"
  run_trunk --config www/worker/Trunk.toml
  notices --package lendwatt-worker --target $WASM >$WASM_BUILDS/full/$NOTICES
  wasm_digest >$WASM_BUILDS/digest
  copy_wasm $WASM_BUILDS "$KEPT_WASM"
}

build_lib() {
  local digest
  digest=$(wasm_digest)
  if ! has_wasm $WASM_BUILDS "$digest"; then
    if has_wasm "$KEPT_WASM" "$digest"; then
      copy_wasm "$KEPT_WASM" $WASM_BUILDS
    else
      build_site
      build_wasm_without_mining
    fi
  fi
  step "Bundling the package"
  www/bundle.sh package
  cp $WASM_BUILDS/full/$NOTICES lib
}
