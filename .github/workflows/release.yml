name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    container:
      image: node:22-bookworm
      options: --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: git config --global --add safe.directory "$PWD"
      - name: Build every archive, and run each
        run: ./x test platforms
      - uses: actions/upload-artifact@v4
        with:
          name: archives-linux
          path: release/
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist/

  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: dtolnay/rust-toolchain@1.95.0
      - run: ./x package
      - name: Start what is to be published
        run: |
          tar -xzf release/*-apple-darwin.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          codesign --verify --deep --strict "$RUNNER_TEMP/Lendwatt.app"
          "$RUNNER_TEMP/lendwatt" selftest --backend cpu
      - uses: actions/upload-artifact@v4
        with:
          name: archives-macos
          path: release/*-apple-darwin.tar.gz

  publish:
    needs: [linux, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: archives-*
          merge-multiple: true
      - run: sha256sum lendwatt-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." lendwatt-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  image:
    needs: publish
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: archives-linux
          path: release/
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: names
        uses: docker/metadata-action@v5
        with:
          images: ghcr.io/${{ github.repository }}
          tags: type=semver,pattern={{version}}
      - uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          tags: ${{ steps.names.outputs.tags }}
          labels: ${{ steps.names.outputs.labels }}

  # Its environment must allow tags, as CONTRIBUTING.md says.
  pages:
    needs: publish
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
