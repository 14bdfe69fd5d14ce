# shellcheck shell=bash
# What the scripts share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
library_packages=(doctest-dev libarchive-dev libcli11-dev libcurl4-openssl-dev libfmt-dev libisal-dev liblzma-dev libre2-dev libssl-dev
  libtomlplusplus-dev liburiparser-dev libxxhash-dev libutfcpp-dev libyaml-cpp-dev nlohmann-json3-dev)
build_packages=(g++ ccache cmake ninja-build pkg-config python3-pip ca-certificates "${library_packages[@]}")

has_package() {
  [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Whether the system's own compiler and libraries can build envforge, with nothing more installed.
has_build_tools() {
  local name
  for name in c++ cmake pkg-config python3; do command -v "$name" >/dev/null || return 1; done
  for name in "${build_packages[@]}"; do has_package "$name" || return 1; done
}

# Installs the Debian or Ubuntu packages that are missing. Other systems are told what is needed.
need_packages() {
  local missing=() package as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. If the next step fails, install the equivalents of: $*" >&2
    return
  fi
  for package; do
    has_package "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Ask an administrator to run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# quietly COMMAND...: shows the command's output only if it fails. The command stops at its first error.
quietly() {
  local log status
  log=$(mktemp)
  set +e
  (
    set -e
    "$@"
  ) >"$log" 2>&1
  status=$?
  set -e
  ((status == 0)) || cat "$log" >&2
  rm -f "$log"
  return "$status"
}

# private_apt FOLDER ARGUMENT...: apt-get with its state in FOLDER, so that it needs no root and changes nothing else.
# If FOLDER has a sources.list, that is used in place of the system's.
private_apt() {
  local state=$1 options=()
  shift
  mkdir -p "$state/lists/partial" "$state/archives/partial"
  touch "$state/status"
  [[ ! -e $state/sources.list ]] || options=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=-)
  apt-get -qq -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state" -o Debug::NoLocking=true \
    -o "APT::Sandbox::User=$(id -un)" "${options[@]}" "$@" >&2
}

# unpack_packages FOLDER [APT OPTIONS] PACKAGE...: unpacks packages, and all that they need, into FOLDER.
unpack_packages() {
  local folder=$1 package link
  shift
  private_apt "$folder/apt" install -y --download-only --no-install-recommends "$@"
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done
  while read -r link; do
    ln -sfr "$folder$(readlink "$link")" "$link"
  done < <(find "$folder" -lname '/*')
  rm -rf "$folder/apt"
}

# Prints the address and the suite of each of Debian's own archives that this machine uses.
debian_archives() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Identifier: Packages' 'Origin: Debian' 'Component: main' | sort -u -k 2
}

# configure FOLDER [CMAKE OPTIONS]
configure() {
  local folder=$1 log options=()
  shift
  need_packages "${build_packages[@]}"
  [[ -f $folder/CMakeCache.txt && -e $folder/cmake_install.cmake && $# == 0 ]] && return
  # A folder that plain CMake has set up keeps its generator.
  [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null && options+=(-G Ninja)
  command -v ccache >/dev/null && options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  log=$(cmake -S "$root" -B "$folder" "${options[@]}" "$@" 2>&1) || {
    echo "$log" >&2
    exit 1
  }
}

# configure_development [FOLDER [CMAKE OPTIONS]]: the build that compiles quickly, and has the tests.
# Every script asks for it with the same options, so that none makes another compile everything again.
configure_development() {
  local folder=${1:-$root/build}
  (($# < 2)) && grep -qs '^CMAKE_BUILD_TYPE:.*=Development$' "$folder/CMakeCache.txt" && configure "$folder" && return
  configure "$folder" -DCMAKE_BUILD_TYPE=Development -DENVFORGE_TESTS=ON -DENVFORGE_WERROR=ON "${@:2}"
}

# build_optimised: makes build/optimised/envforge, the program that users get.
build_optimised() {
  configure "$root/build/optimised" -DENVFORGE_TESTS=OFF
  build "$root/build/optimised" envforge
}

# build FOLDER [TARGET...]. The first build shows its progress on a terminal. Later ones speak only when they fail.
build() {
  local folder=$1 jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)} command
  shift
  # Each compiler takes over a gigabyte, and a login node with 128 cores gives one user far less than that many.
  [[ -v CMAKE_BUILD_PARALLEL_LEVEL ]] || ((jobs <= 8)) || jobs=8
  command=(cmake --build "$folder" --parallel "$jobs" --target "${@:-all}")
  if [[ ! -x $folder/envforge && ! -x $folder/envforge.exe ]]; then
    echo "Building in ${folder#"$root"/}; the first time takes a few minutes" >&2
    [[ -t 2 ]] && "${command[@]}" >&2 && return
  fi
  quietly "${command[@]}" || exit 1
}

# build_release COMMIT: builds a released commit, once, as build/releases/COMMIT/envforge.
# It is not optimised, since compiling takes longer than the tests that run it.
build_release() {
  local folder=$root/build/releases/$1
  [[ -x $folder/envforge ]] && return
  git -C "$root" cat-file -e "$1" 2>/dev/null || {
    echo "This clone lacks the released commit $1. Run: git fetch --unshallow" >&2
    exit 1
  }
  need_packages libyaml-dev
  mkdir -p "$folder/source"
  git -C "$root" archive "$1" | tar -x -C "$folder/source"
  root=$folder/source configure "$folder" -DENVFORGE_TESTS=OFF -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O0
  build "$folder" envforge
}

# python_tools NAME REQUIREMENT...: puts a venv with them first on PATH. Once made, it needs no registry.
python_tools() {
  local venv=$root/build/venv-$1
  shift
  if [[ $(cat "$venv/contents" 2>/dev/null) != "$*" ]]; then
    need_packages python3-venv
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet "$@" >&2
    echo "$*" >"$venv/contents"
  fi
  PATH=$venv/bin:$PATH
}

# conda_prefix FOLDER ARGUMENT...: fills FOLDER from conda-forge, unless an earlier call has finished the same work.
conda_prefix() {
  [[ $(cat "$1/contents" 2>/dev/null) == "$*" ]] && return
  rm -rf "$1"
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@" >&2
  echo "$*" >"$1/contents"
}
