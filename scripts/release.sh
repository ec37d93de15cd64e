# Packs archives into release/. It uses the helpers of the other scripts.

RELEASE=release
VERSION=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
STAGE=target/stage

# stage FOLDER FILE...: begins the folder that an archive unpacks into.
stage() {
  rm -rf $STAGE
  mkdir -p "$STAGE/$1" $RELEASE
  cp -R "${@:2}" LICENSE-* "$STAGE/$1"
}

# archive NAME: its files belong to no one here.
archive() {
  local owner=(--owner=0 --group=0)
  [ "$(uname)" != Darwin ] || owner=(--uid 0 --gid 0 --no-xattrs)
  COPYFILE_DISABLE=1 tar --create --gzip --file "$RELEASE/$1.tar.gz" "${owner[@]}" --numeric-owner \
    --directory $STAGE "$(ls $STAGE)"
}

with_version() { sed "s/@VERSION@/$VERSION/" "$1"; }

# The program holds the page, and so the worker's libraries too.
native_notices() {
  notices --package lendwatt --package lendwatt-worker --features lendwatt/page --target "$1" --target $WASM
}

# pack_native TARGET BUILD_FOLDER
pack_native() {
  local name=lendwatt-$VERSION-$1
  local folder=$STAGE/$name
  step "Packing $name"
  stage "$name" ./*.md docs examples
  native_notices "$1" >"$folder/$NOTICES"
  case $1 in
    *-windows-*)
      cp "$2/lendwatt.exe" "$folder"
      cp "$2/lendwatt-launcher.exe" "$folder/Lendwatt App.exe"
      need_program zip zip
      rm -f "$RELEASE/$name.zip"
      (cd $STAGE && zip --quiet --recurse-paths -X "$OLDPWD/$RELEASE/$name.zip" "$name")
      ;;
    *-apple-*)
      make_mac_app "$folder/Lendwatt.app" "$2/lendwatt"
      ln -s Lendwatt.app/Contents/MacOS/lendwatt "$folder"
      archive "$name"
      ;;
    *)
      cp "$2/lendwatt" "$folder"
      ln -s lendwatt "$folder/Lendwatt App"
      archive "$name"
      [ "$1" != $LINUX ] || pack_for_hiveos "$2/lendwatt"
      ;;
  esac
}

# make_mac_app BUNDLE PROGRAM
make_mac_app() {
  mkdir -p "$1"/Contents/{MacOS,Resources}
  cp "$2" packaging/macos/launch "$1/Contents/MacOS"
  cp packaging/macos/lendwatt.icns "$1/Contents/Resources"
  with_version packaging/macos/Info.plist >"$1/Contents/Info.plist"
  # macOS calls a downloaded bundle damaged if only its program is signed, as the linker leaves it. One that is
  # signed whole, though by no one, can be allowed by its user. What a bundle holds is signed first.
  codesign --force --sign - "$1/Contents/MacOS/lendwatt"
  codesign --force --sign - "$1"
}

# Hive takes all before the last hyphen as the miner's name.
pack_for_hiveos() {
  stage lendwatt "$1" packaging/hiveos/*
  with_version packaging/hiveos/h-manifest.conf >$STAGE/lendwatt/h-manifest.conf
  native_notices $LINUX >$STAGE/lendwatt/$NOTICES
  archive "lendwatt-${VERSION}_hiveos"
}

pack_web() {
  step "Packing the site and the npm package"
  stage "lendwatt-$VERSION-site" dist/* lib/$NOTICES
  archive "lendwatt-$VERSION-site"
  npm pack --silent --ignore-scripts --pack-destination $RELEASE >/dev/null
}

# package [TARGET...]
package() {
  local host target
  host=$(rustc --print host-tuple)
  if [ "$*" = all ] && [ "$(uname)" = Linux ]; then
    set -- $LINUX $ARM $WINDOWS
  elif [ "$*" = all ] || [ $# = 0 ]; then
    set -- "$host"
  fi
  for target; do
    case $(uname):$target in
      Linux:"$LINUX" | Linux:"$ARM" | Linux:"$WINDOWS" | *:"$host") ;;
      *) fail "$target cannot be built here. Linux builds $LINUX, $ARM and $WINDOWS, and a Mac builds its own." ;;
    esac
  done
  build_web
  pack_web
  for target; do
    step "Building for $target"
    cargo_for "$target" --features page
    [[ $target != *-windows-* ]] || cargo_for "$target" --package lendwatt-launcher
    pack_native "$target" "target/$target/release"
  done
  ls $RELEASE/*
}
