# shellcheck shell=bash
# The Arm target of scripts/cross, which describes these functions. `root` comes from scripts/lib.sh.
# shellcheck disable=SC2154

folder=$root/build/aarch64
sysroot=$folder/sysroot

# The Arm libraries are unpacked into a folder, so that the system's own packages stay as they are.
unpack_libraries() {
  local wanted=("${library_packages[@]}" libc6-dev) arm=(-o APT::Architecture=arm64 -o APT::Architectures=arm64)
  [[ $(cat "$sysroot/contents" 2>/dev/null) == "${wanted[*]}" ]] && return
  echo "Fetching the libraries for Arm" >&2
  rm -rf "$sysroot"
  private_apt "$sysroot/apt" "${arm[@]}" update
  unpack_packages "$sysroot" "${arm[@]}" "${wanted[@]}"
  # qemu looks for every file in this folder first, so it must have nothing but libraries.
  mkdir -p "$sysroot/runtime/usr/lib" "$sysroot/emulated"
  ln -s ../lib "$sysroot/runtime/lib"
  ln -s ../../../usr/lib/aarch64-linux-gnu "$sysroot/runtime/usr/lib/"
  # Shell scripts still run on this machine's own processor, and some of them ask which that is.
  # shellcheck disable=SC2016
  printf '#!/bin/sh\n[ "$*" = -m ] && echo aarch64 || exec /bin/uname "$@"\n' >"$sysroot/emulated/uname"
  chmod +x "$sysroot/emulated/uname"
  echo "${wanted[*]}" >"$sysroot/contents"
}

# prepare FOLDER [CMAKE OPTIONS]
prepare() {
  need_packages g++-aarch64-linux-gnu qemu-user
  unpack_libraries
  [[ -e $1/cmake_install.cmake ]] || configure "$@" --toolchain "$root/cmake/aarch64.cmake" -DENVFORGE_WERROR=ON -DCMAKE_CXX_FLAGS=-Wno-psabi
}

# The kernel must hand each Arm program to qemu, also those that envforge starts. If it does not do that already,
# the rule goes into a namespace of this command's own, which needs Linux 6.7.
emulate() {
  export QEMU_LD_PREFIX=$sysroot/runtime PATH=$sysroot/emulated:$PATH
  if "$folder/envforge" --version >/dev/null 2>&1; then exec "$@"; fi
  local header='\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
  local mask='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
  # shellcheck disable=SC2016
  local register='mount -t binfmt_misc none /proc/sys/fs/binfmt_misc && printf %s "$0" >/proc/sys/fs/binfmt_misc/register && exec "$@"'
  local inside=(unshare --map-root-user --mount sh -c "$register" ":aarch64:M::$header:$mask:$(command -v qemu-aarch64):P")
  if ! "${inside[@]}" true 2>/dev/null; then
    echo "This kernel cannot start Arm programs. Ask an administrator to run: apt-get install qemu-user-binfmt" >&2
    exit 1
  fi
  exec "${inside[@]}" "$@"
}

program() { echo "$folder/envforge"; }

run_tests() {
  (emulate "$folder/tests/unit_tests")
  PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest tests/arm "$@"
}

compile_own_code() {
  prepare "$folder/quick" -DCMAKE_BUILD_TYPE=None -DENVFORGE_TESTS=OFF
  build "$folder/quick" envforge-launcher envforge-smoke CMakeFiles/envforge_os.dir/Unity/unity_0_cxx.cxx.o
}
