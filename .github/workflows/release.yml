# Builds every package and its checksums, and keeps them with the run. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  packages:
    runs-on: ubuntu-latest
    # The builds for Arm and Windows take their compilers and libraries from Debian's archive.
    container: debian:12
    timeout-minutes: 120
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates curl
      - uses: actions/checkout@v4
      - run: scripts/release
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/release/
          if-no-files-found: error
