#!/usr/bin/env bash
# Installs what is missing, and is quick when nothing is. Usage: setup.sh [build|test|ci|measure]
# Each level includes `build`, and the last two include `test`.
set -euo pipefail
cd "$(dirname "$0")/.."

FORGE_VERSION=1.7.1
SOLC_VERSION=0.8.39
OLD_SOLC_VERSION=0.5.17
RECENT_Z3=4.15
# Foundry's own wrapper package would leave its binary out on Debian's Node.js, which is before 20.
PLATFORM=linux-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')

BUILD_PACKAGES=(build-essential file cmake ninja-build pkg-config libglib2.0-dev libjson-c-dev libgmp-dev
  nettle-dev libsecp256k1-dev libcadical-dev libcmocka-dev libxml2-dev libclang-dev
  libcurl4-openssl-dev libncurses-dev libtomlplusplus-dev clang libc6-dev-i386-cross)
TEST_PACKAGES=(tmux parallel)
CI_PACKAGES=(libz3-dev clang-format clang-tidy lld mypy shellcheck)

say() { echo "setup: $*" >&2; }
have() { command -v "$1" >/dev/null; }

install_packages() {
  if ! have dpkg-query; then
    say "this is not Debian or Ubuntu; make sure that you have the equivalents of: $*"
    return
  fi
  local installed missing=() as_root=()
  installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    [[ $'\n'$installed == *$'\n'"$package installed"* ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing ${missing[*]}"
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq || say "apt-get update failed; trying the lists that are there"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
    -o DPkg::Lock::Timeout=300 --no-install-recommends "${missing[@]}" >/dev/null
}

install_z3() {
  if [ -e .deps/z3/include/z3.h ] || pkg-config --atleast-version=$RECENT_Z3 z3; then return; fi
  for conda in micromamba mamba conda; do
    have $conda || continue
    say "installing Z3 from conda-forge"
    $conda create -q -y -p "$PWD/.deps/z3" --override-channels -c conda-forge \
      "libz3>=$RECENT_Z3" >/dev/null && return
    rm -rf .deps/z3
  done
  install_packages libz3-dev
}

# The stamp holds the versions and the wrapper, so a change to either installs again.
install_npm_packages() {
  local packages=("@foundry-rs/forge-$PLATFORM@$FORGE_VERSION" "solc@$SOLC_VERSION") stamp
  stamp="${packages[*]} $(cat scripts/solc/* | cksum)"
  if [ -x .deps/bin/forge ] && [ "$(cat .deps/npm/stamp 2>/dev/null)" = "$stamp" ]; then return; fi
  say "installing ${packages[*]} from npm"
  mkdir -p .deps/npm .deps/bin
  npm install --prefix .deps/npm --silent --prefer-offline --ignore-scripts --no-package-lock \
    "${packages[@]}"
  ln -f ".deps/npm/node_modules/@foundry-rs/forge-$PLATFORM/bin/forge" .deps/bin/forge
  chmod +x .deps/bin/forge
  node scripts/solc/unpack.js .deps/npm/node_modules/solc/soljson.js .deps/solc
  cp scripts/solc/compile.js .deps/solc/
  cp scripts/solc/solc .deps/bin/
  echo "$stamp" >.deps/npm/stamp
}

# The tests of forks start a real node.
install_anvil() {
  local package="@foundry-rs/anvil-$PLATFORM"
  if [ -x .deps/bin/anvil ] && [ "$(cat .deps/anvil/stamp 2>/dev/null)" = $FORGE_VERSION ]; then return; fi
  say "installing $package from npm"
  mkdir -p .deps/anvil
  npm install --prefix .deps/anvil --silent --prefer-offline --ignore-scripts --no-package-lock \
    "$package@$FORGE_VERSION"
  ln -f ".deps/anvil/node_modules/$package/bin/anvil" .deps/bin/anvil
  chmod +x .deps/bin/anvil
  echo $FORGE_VERSION >.deps/anvil/stamp
}

# One test reads what an old compiler writes.
install_old_solc() {
  if [ "$(cat .deps/old-solc/stamp 2>/dev/null)" = $OLD_SOLC_VERSION ]; then return; fi
  say "installing solc@$OLD_SOLC_VERSION from npm"
  mkdir -p .deps/old-solc
  npm install --prefix .deps/old-solc --silent --prefer-offline --ignore-scripts --no-package-lock \
    "solc@$OLD_SOLC_VERSION"
  echo $OLD_SOLC_VERSION >.deps/old-solc/stamp
}

level=${1:-build}
packages=("${BUILD_PACKAGES[@]}")
have node || packages+=(nodejs)
have npm || packages+=(npm)
if [ "$level" != build ]; then
  packages+=("${TEST_PACKAGES[@]}")
  # Ubuntu has Chromium only as a snap, so there the page is tested only if you have one.
  if grep -qsx ID=debian /etc/os-release; then packages+=(chromium); fi
  have python3 || packages+=(python3)
fi
[ "$level" != ci ] || packages+=("${CI_PACKAGES[@]}")
[ "$level" != measure ] || packages+=(libclang-rt-dev procps time)
install_packages "${packages[@]}"
install_z3
install_npm_packages
[ "$level" = build ] || install_anvil
[ "$level" = build ] || install_old_solc
scripts/fetch-c-kzg.sh
