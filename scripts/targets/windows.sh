# shellcheck shell=bash
# The Windows target of scripts/cross, which describes these functions. `root` comes from scripts/lib.sh.
# shellcheck disable=SC2154
source "$root/scripts/targets/windows-libraries.sh"

folder=$root/build/windows
wine=$folder/wine

# Debian 12's Wine 8 cannot run uv, micromamba or Python 3.12. Wine 10 is taken from Debian 13, with its C library.
unpack_wine() {
  local libraries=$wine/usr/lib/x86_64-linux-gnu name
  [[ -e $wine/ready ]] && return
  echo "Fetching Wine" >&2
  need_packages debian-archive-keyring patchelf
  rm -rf "$wine"
  mkdir -p "$wine/apt"
  echo "deb $(debian_archives | head -n 1 | cut -d ' ' -f 1) trixie main" >"$wine/apt/sources.list"
  private_apt "$wine/apt" update
  unpack_packages "$wine" wine64 libgnutls30t64
  # The script of this name looks for the server in the system's own folder.
  ln -sf wineserver64 "$wine/usr/lib/wine/wineserver"
  ln -s . "$wine/usr/share/wine/wine"
  # Debian's installation script would copy this DLL, and mark it as one of Wine's own.
  name=$libraries/wine/x86_64-windows/zlib1.dll
  cp "$wine/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$name"
  printf 'Wine builtin DLL\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0' | dd of="$name" bs=1 seek=64 conv=notrunc status=none
  for name in wine64 wineserver64; do
    patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" --force-rpath --set-rpath "$libraries" "$wine/usr/lib/wine/$name"
  done
  touch "$wine/ready"
}

# prepare FOLDER [CMAKE OPTIONS]
prepare() {
  need_packages g++-mingw-w64-x86-64-posix cmake ninja-build "${library_packages[@]}"
  build_windows_libraries "$folder/libraries"
  configure_development
  build "$root/build" table_packer
  [[ -e $1/cmake_install.cmake ]] || configure "$@" --toolchain "$root/cmake/windows.cmake" -DENVFORGE_WERROR=ON
}

program() { echo "$folder/envforge.exe"; }

# The server stays for a minute, since starting Wine takes seconds. Its own services must not hold the caller's output open.
start_wine() {
  unpack_wine
  export WINEPREFIX=${WINEPREFIX-$folder/prefix} WINEDEBUG=${WINEDEBUG--all} WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe,winemenubuilder.exe=' LC_ALL=C.UTF-8
  mkdir -p "$WINEPREFIX"
  if "$wine/usr/lib/wine/wineserver" -p60 </dev/null >/dev/null 2>&1; then
    env -i WINEPREFIX="$WINEPREFIX" WINEDEBUG=-all WINEDLLOVERRIDES="$WINEDLLOVERRIDES" LC_ALL=C.UTF-8 "$wine/usr/lib/wine/wine64" wineboot </dev/null >/dev/null 2>&1
  fi
}

emulate() {
  start_wine
  exec "$wine/usr/lib/wine/wine64" "$@"
}

run_tests() {
  (emulate "$folder/tests/unit_tests.exe")
  PYTHONDONTWRITEBYTECODE=1 /usr/bin/python3 -m pytest tests/windows "$@"
}

# These files need no library but fmt, which can be used as headers alone. So nothing has to be built first.
compile_own_code() {
  need_packages g++-mingw-w64-x86-64-posix libfmt-dev
  mkdir -p "$folder/quick"
  ln -sfn /usr/include/fmt "$folder/quick/fmt"
  printf '#include "%s"\n' "$root"/src/os/*.cpp "$root"/src/os/windows/*.cpp "$root"/src/launcher/main.cpp >"$folder/quick/all.cpp"
  x86_64-w64-mingw32-g++-posix -std=c++20 -c -o "$folder/quick/all.o" -Wall -Wextra -Wpedantic -Wshadow -Werror -Wa,-mbig-obj -I "$root/src" -isystem "$folder/quick" \
    -D_WIN32_WINNT=0x0A00 -DNOMINMAX -DWIN32_LEAN_AND_MEAN -DFMT_HEADER_ONLY "$folder/quick/all.cpp"
}
