# Packs what `./x build` has made into release/. It uses the helpers of setup.sh and web.sh.

RELEASE=release

# archive NAME FILE...: they unpack into a folder of that name, with the licences, and belong to no one here.
archive() {
  cp -R "${@:2}" LICENSE-* "$RELEASE/$1"
  tar --create --gzip --file "$RELEASE/$1.tar.gz" --directory $RELEASE --owner=0 --group=0 --numeric-owner "$1"
  rm -r "${RELEASE:?}/$1"
}

pack_release() {
  local version host native site
  version=$(node -p 'require("./package.json").version')
  host=$(rustc --print host-tuple)
  native=lendwatt-$version-$host
  site=lendwatt-$version-site
  step "Packing the release"
  rm -rf $RELEASE
  mkdir -p "$RELEASE/$native" "$RELEASE/$site"

  # The program holds the page, and so the worker's libraries too.
  notices --package lendwatt --package lendwatt-worker --features lendwatt/page --target "$host" --target $WASM \
    >"$RELEASE/$native/$NOTICES"
  archive "$native" target/release/lendwatt *.md docs examples
  archive "$site" dist/* lib/$NOTICES
  npm pack --silent --ignore-scripts --pack-destination $RELEASE >/dev/null
  ls $RELEASE/*
}
