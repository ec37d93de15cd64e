# Builds the site and the npm package. It uses the helpers of setup.sh.
#
# The package holds two wasm builds, which take minutes. `npm pack` and `npm install` from a git URL each
# ask for them again, the second in a fresh clone, so the latest pair is kept with a digest of its sources.

WASM_BUILDS=target/www
KEPT_WASM=$CACHE/wasm
NOTICES=THIRD-PARTY-NOTICES.txt

# digest_of FIND_ARGUMENT...: of standard input, and of the names and contents of those files.
digest_of() {
  local files
  files=$(find "$@" -type f -print | LC_ALL=C sort)
  { cat && echo "$files" && tr '\n' '\0' <<<"$files" | xargs -0 cat; } |
    node -p 'crypto.createHash("sha256").update(fs.readFileSync(0)).digest("hex")'
}

wasm_digest() {
  local folder native_only=(-name cli)
  for folder in app console control launcher offline pausing server settings terminal; do
    native_only+=(-o -path "src/$folder")
  done
  grep -h data-trunk index.html www/worker/without-mining.html |
    digest_of src kernels-u32 .cargo Cargo.toml Cargo.lock Trunk.toml www/worker/Trunk.toml scripts/setup.sh \
      scripts/notices.ts \( "${native_only[@]}" \) -prune -o
}

# Of the bundles too, so that one that was deleted or changed by hand is made again.
bundles_digest() {
  mkdir -p dist lib
  wasm_digest | digest_of www index.html package.json package-lock.json tsconfig.json scripts/web.sh dist lib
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

need_wasm() {
  local digest
  digest=$(wasm_digest)
  if has_wasm $WASM_BUILDS "$digest"; then
    return
  elif has_wasm "$KEPT_WASM" "$digest"; then
    copy_wasm "$KEPT_WASM" $WASM_BUILDS
  else
    build_site
    build_wasm_without_mining
  fi
}

build_lib() {
  has xz || from_conda xz xz || need_program xz xz-utils
  need_wasm
  step "Bundling the package"
  www/bundle.sh package
  cp $WASM_BUILDS/full/$NOTICES lib
}

# The program holds dist/, so writing that again would rebuild the program too.
build_web() {
  need_node
  [ "$(cat $WASM_BUILDS/bundles-digest 2>/dev/null)" != "$(bundles_digest)" ] || return 0
  build_lib
  step "Bundling the site"
  rm -rf dist
  www/bundle.sh
  # So that a site can load any build from its server.
  cp lib/{lendwatt.global.js,nice.js,nice.global.js,external.js,worker.js,lendwatt.wasm} dist
  bundles_digest >$WASM_BUILDS/bundles-digest
}
