#!/bin/sh
# Trunk's post-build hook: bundles the worker, the package and the page into the folder that becomes dist/.
set -eu
out=$TRUNK_STAGING_DIR
work=target/www
PATH=$PWD/node_modules/.bin:$PATH

bundle() { esbuild --bundle --minify --target=es2022 --log-level=warning "$@"; }

# The worker is handed its compiled module, so wasm-bindgen's own way of finding the wasm goes unused.
mkdir -p $work
mv "$out/lendwatt-worker.js" $work/wasm.js
bundle www/worker/main.ts --format=iife --outfile=$work/worker.txt \
  --alias:lendwatt-wasm=./$work/wasm.js --define:import.meta.url=undefined

bundle www/package/index.ts --format=esm --outfile="$out/lendwatt.js" \
  --alias:lendwatt-worker-source=./$work/worker.txt
tsc --project www/package --outDir $work/types
cp -R $work/types/package "$out/types"
find "$out/types" -type f ! -name index.d.ts ! -name terms.d.ts ! -name types.d.ts -delete

bundle www/page/main.ts --format=esm --outfile="$out/page.js" \
  --alias:lendwatt=./lendwatt.js --external:./lendwatt.js
