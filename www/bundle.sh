#!/bin/sh
# Bundles the TypeScript around wasm that Trunk has already built, so it takes only seconds.
#   www/bundle.sh           the site, into dist/. This is also Trunk's post-build hook.
#   www/bundle.sh package   the npm package, into lib/
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/node_modules/.bin:$PATH
full=target/www/full
nice=target/www/nice

bundle() { esbuild --bundle --minify --target=es2022 --log-level=warning "$@"; }

# prepare FOLDER: from Trunk's two files there, the two that a self-contained entry holds.
prepare() {
  # The worker is handed its compiled module, so wasm-bindgen's own way of finding the wasm goes unused.
  bundle www/worker/main.ts --format=iife --outfile="$1/worker.txt" \
    --alias:lendwatt-wasm="./$1/lendwatt-worker.js" --define:import.meta.url=undefined
  # The window spans the whole module, so it sees the code that each workload repeats. Wasm has no alignment, hence pb=0.
  xz --check=crc32 --lzma2=preset=9e,dict=2MiB,lc=4,pb=0 <"$1/lendwatt-worker_bg.wasm" >"$1/wasm.xz"
}

# self_contained FOLDER ESBUILD_ARGUMENT...
self_contained() {
  folder=$1 && shift
  bundle "$@" --alias:lendwatt-loader=./www/package/loaders/inline.ts --loader:.xz=base64 \
    --alias:lendwatt-worker-source="./$folder/worker.txt" --alias:lendwatt-wasm-xz="./$folder/wasm.xz"
}

site() {
  out=${TRUNK_STAGING_DIR:-dist}
  mkdir -p $full "$out"
  if [ -n "${TRUNK_STAGING_DIR:-}" ]; then
    rm -f target/www/digest
    mv "$out/lendwatt-worker.js" "$out/lendwatt-worker_bg.wasm" $full
  fi
  node --import tsx www/compose-page.ts >"$out/index.html"
  prepare $full
  self_contained $full www/entries/lendwatt.ts --format=esm --outfile="$out/lendwatt.js"
  bundle www/entries/page.ts --format=esm --outfile="$out/page.js" \
    --alias:lendwatt=./lendwatt.js --external:./lendwatt.js
}

package() {
  rm -rf lib
  prepare $full
  prepare $nice
  self_contained $full www/entries/lendwatt.ts --format=esm --outfile=lib/lendwatt.js
  self_contained $full www/entries/lendwatt.ts --global-name=Lendwatt --outfile=lib/lendwatt.global.js
  self_contained $nice www/entries/nice.ts --format=esm --outfile=lib/nice.js
  self_contained $nice www/entries/nice.ts --global-name=Lendwatt --outfile=lib/nice.global.js
  bundle www/entries/lendwatt.ts --format=esm --outfile=lib/external.js \
    --alias:lendwatt-loader=./www/package/loaders/external.ts
  cp $full/worker.txt lib/worker.js
  cp $full/lendwatt-worker_bg.wasm lib/lendwatt.wasm
  tsc --project www/entries --outDir lib/types
}

case ${1:-site} in
  site) site ;;
  package) package ;;
  *) echo "usage: www/bundle.sh [package]" >&2 && exit 2 ;;
esac
