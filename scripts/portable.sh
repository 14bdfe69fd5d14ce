# shellcheck shell=bash
# Builds envforge with conda-forge's compiler, for any Linux with glibc 2.28 or newer. It needs no root and no compiler.
# All that it fetches is in one folder. Source lib.sh first.

portable=${root:?}/build/portable
# conda-forge's pkg-config does not work in a folder whose path has a space.
[[ $root != *[[:space:]]* ]] || portable=${XDG_CACHE_HOME:-$HOME/.cache}/envforge-build-$(sha256sum <<<"$root" | head -c 8)
portable_stage=$portable/stage/envforge

case $(uname -m) in
  aarch64) conda_platform=linux-aarch64 ;;
  *) conda_platform=linux-64 ;;
esac

# micromamba_fact KEY: the value in the table that envforge itself fetches micromamba by.
micromamba_fact() {
  sed -n "/^micromamba:/,/^[a-z]/s/^ *$1: \([^ ]*\).*/\1/p" "$root/manifests/clients/clients.yaml"
}

# download_micromamba FILE
download_micromamba() {
  local address
  address=$(micromamba_fact release)/micromamba-$conda_platform
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$1.part" "$address"
  else
    wget --no-verbose --output-document "$1.part" "$address"
  fi && sha256sum --check --quiet <<<"$(micromamba_fact "$conda_platform")  $1.part" >&2 && install "$1.part" "$1"
}

# Puts micromamba on PATH. A site's own conda comes before the download, since it knows the site's proxy and channel.
need_micromamba() {
  local folder=$portable/micromamba conda
  command -v micromamba >/dev/null && return
  PATH=$folder/bin:$PATH
  [[ -x $folder/bin/micromamba ]] && return
  echo "Fetching micromamba" >&2
  if conda=$(command -v mamba || command -v conda); then
    "$conda" create --quiet --yes --override-channels --channel conda-forge --prefix "$folder" micromamba >&2 && return
  fi
  mkdir -p "$folder/bin"
  download_micromamba "$folder/bin/micromamba" && return
  echo "micromamba could not be fetched, and the compiler comes through it. Put micromamba, mamba or conda on PATH, and run this again." >&2
  exit 1
}

needed_by() {
  objdump -p "$1" | awk '$1 == "NEEDED" {print $2}'
}

# bundle FROM TO NAME...: copies these libraries, and those that they need, from a folder. glibc's stay the host's.
bundle() {
  local from=$1 to=$2 name more
  shift 2
  for name; do
    [[ -e $from/$name && ! -e $to/$name ]] || continue
    cp -L "$from/$name" "$to/$name"
    mapfile -t more < <(needed_by "$to/$name")
    bundle "$from" "$to" "${more[@]}"
  done
}

# bundle_all FROM STAGE. libcurl and libarchive are opened at run time, so the program does not list them.
bundle_all() {
  local linked
  mkdir -p "$2/lib/envforge"
  mapfile -t linked < <(needed_by "$2/bin/envforge")
  bundle "$1" "$2/lib/envforge" "${linked[@]}" libcurl.so.4 libarchive.so.13
}

# Fetches the compiler, the libraries and a Python, and puts them first on PATH.
portable_tools() {
  local tools=$portable/tools
  local libraries=(fmt isa-l libarchive libcurl openssl re2 tomlplusplus uriparser xxhash yaml-cpp liblzma-devel)
  export CONDA_OVERRIDE_GLIBC=2.28 CONDA_PKGS_DIRS=$portable/packages
  # A cluster's modules set these for their own compiler, and pip sets the last two while it builds a package.
  unset CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH \
    CMAKE_PREFIX_PATH PYTHONHOME PYTHONPATH PIP_BUILD_TRACKER
  need_micromamba
  [[ -d $tools ]] || echo "Fetching a compiler and libraries from conda-forge into ${portable#"$root"/}" >&2
  conda_prefix "$tools" "gxx_$conda_platform=13" "sysroot_$conda_platform=2.28" binutils cmake ninja pkg-config python pip wheel \
    cli11 nlohmann_json utfcpp "${libraries[@]}"
  # conda writes its prefix into libraries. OpenSSL must not look for its settings in a build folder.
  micromamba env export --prefix "$tools" --explicit |
    grep -Ev '/(gcc|gxx|binutils|sysroot|kernel-headers|cmake|lib[a-z]*-devel_linux|python-|noarch/)' >"$portable/runtime.txt"
  conda_prefix "$portable/runtime" --relocate-prefix /nonexistent --file "$portable/runtime.txt"
  # conda's GCC would write this build's folder into every program as a place to load libraries from.
  sed -i 's/%{!static:-rpath [^}]*}//' "$tools"/lib/gcc/*/*/specs
  PATH=$tools/bin:$PATH
}

# Leaves the program, its libraries and their licences in $portable_stage.
build_portable() {
  local tools=$portable/tools compiler
  portable_tools
  compiler=$tools/bin/$(uname -m)-conda-linux-gnu
  # A run path of the old kind outranks LD_LIBRARY_PATH, which on a cluster may hold anything.
  # shellcheck disable=SC2016
  PKG_CONFIG_PATH=$tools/lib/pkgconfig quietly cmake -S "$root" -B "$portable/build" -G Ninja -DENVFORGE_TESTS=OFF \
    -DCMAKE_C_COMPILER="$compiler-gcc" -DCMAKE_CXX_COMPILER="$compiler-g++" -DCMAKE_PREFIX_PATH="$tools" \
    -DCMAKE_CXX_FLAGS="\"-ffile-prefix-map=$root=.\"" \
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,--as-needed,--disable-new-dtags,-rpath-link,$tools/lib -L$tools/lib" \
    -DCMAKE_CXX_STANDARD_LIBRARIES=-liconv -DCMAKE_BUILD_RPATH="$tools/lib" -DCMAKE_INSTALL_RPATH='$ORIGIN/../lib/envforge'
  build "$portable/build" envforge
  rm -rf "$portable_stage"
  cmake --install "$portable/build" --prefix "$portable_stage" --strip >/dev/null
  bundle_all "$portable/runtime/lib" "$portable_stage"
  strip --strip-debug "$portable_stage"/lib/envforge/libstdc++*
  python3 "$root/packaging/copy_licences.py" "$portable/runtime" "$portable_stage"
}
