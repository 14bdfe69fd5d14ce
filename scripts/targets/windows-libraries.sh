# shellcheck shell=bash
# Builds the libraries for Windows from Debian's source packages. `root` comes from scripts/lib.sh.
# shellcheck disable=SC2154

# libarchive needs the compressors, so it comes after them.
windows_sources=(bzip2 curl fmtlib libisal libzstd openssl re2 uriparser xxhash xz-utils yaml-cpp zlib libarchive)

# fetch_from_stable STATE NAME: a mirror may keep only the sources of Debian's current release.
fetch_from_stable() {
  mkdir -p "$1/stable"
  echo "deb-src $(head -n 1 "$1/sources.list" | cut -d ' ' -f 2) stable main" >"$1/stable/sources.list"
  rm -f ./*.dsc
  private_apt "$1/stable" update
  private_apt "$1/stable" source --download-only --only-source "$2"
}

# fetch_sources FOLDER: unpacks each source package into FOLDER/NAME, from wherever this machine gets its packages.
fetch_sources() {
  local address suite name
  mkdir -p "$1/apt"
  debian_archives | while read -r address suite; do echo "deb-src $address $suite main"; done >"$1/apt/sources.list"
  private_apt "$1/apt" update
  for name in "${windows_sources[@]}"; do
    [[ -d $1/$name || -e $prefix/built/$name ]] && continue
    mkdir -p "$1/apt/$name"
    cd "$1/apt/$name" || return
    # A mirror may list a security update whose source it does not have yet.
    private_apt "$1/apt" source --download-only --only-source "$name" ||
      private_apt "$1/apt" source --download-only --only-source "$name/$(head -n 1 "$1/apt/sources.list" | cut -d ' ' -f 3)" ||
      fetch_from_stable "$1/apt" "$name"
    dpkg-source -q --extract "$1/apt/$name"/*.dsc "$1/$name"
  done
  rm -rf "$1/apt"
}

# with_cmake SOURCE [OPTIONS]
with_cmake() {
  cmake -S "$1" -B "$1/for-windows" -G Ninja --toolchain "$root/cmake/windows.cmake" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" \
    -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:2}"
  cmake --build "$1/for-windows" --target install
}

# from_files LIBRARY HEADER SOURCE...: for the libraries that are a few C files and need no configuring.
from_files() {
  x86_64-w64-mingw32-gcc-posix -O2 -c "${@:3}"
  x86_64-w64-mingw32-ar rcs "$prefix/lib/$1" ./*.o
  cp "$2" "$prefix/include"
}

build_bzip2() { from_files libbz2.a bzlib.h blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c; }
build_xxhash() { from_files libxxhash.a xxhash.h xxhash.c; }
build_libzstd() { from_files libzstd.a lib/zstd.h -DZSTD_DISABLE_ASM lib/{common,compress,decompress}/*.c && cp lib/zstd_errors.h "$prefix/include"; }
build_zlib() {
  from_files libz.a zlib.h adler32.c compress.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c uncompr.c zutil.c
  cp zconf.h "$prefix/include"
}
build_fmtlib() { with_cmake . -DFMT_TEST=OFF -DFMT_DOC=OFF; }
build_uriparser() { with_cmake . -DURIPARSER_BUILD_{DOCS,TESTS,TOOLS,WCHAR_T}=OFF; }
build_yaml-cpp() { with_cmake . -DYAML_CPP_BUILD_{TESTS,TOOLS,CONTRIB}=OFF; }
build_re2() {
  # Debian leaves out the files that are generated.
  make REBUILD_TABLES=1 re2/{perl_groups,unicode_casefold,unicode_groups}.cc
  with_cmake . -DRE2_BUILD_TESTING=OFF
}
build_xz-utils() {
  ./configure --host=x86_64-w64-mingw32 --prefix="$prefix" --disable-{shared,nls,xz,xzdec,lzmadec,lzmainfo,scripts,doc} CC=x86_64-w64-mingw32-gcc-posix CFLAGS=-O2
  make -j"$(nproc)" -C src/liblzma install
}
build_libisal() {
  make -f Makefile.unx -j"$(nproc)" arch=mingw host_cpu=x86_64 AS=nasm CC=x86_64-w64-mingw32-gcc-posix AR=x86_64-w64-mingw32-ar lib
  cp bin/isa-l.a "$prefix/lib/libisal.a"
  mkdir -p "$prefix/include/isa-l"
  cp include/*.h "$prefix/include/isa-l"
}
# envforge takes only SHA-256 from OpenSSL, which saves compiling a thousand files.
build_openssl() {
  local objects=(crypto/sha/libcrypto-lib-sha256{,-x86_64}.obj crypto/libcrypto-lib-{cpuid,ctype,x86_64cpuid}.obj)
  ./Configure mingw64 --cross-compile-prefix=x86_64-w64-mingw32- no-shared no-tests
  make build_generated
  make -j"$(nproc)" "${objects[@]}"
  x86_64-w64-mingw32-ar rcs "$prefix/lib/libcrypto.a" "${objects[@]}"
  cp -r include/openssl "$prefix/include"
}
build_libarchive() {
  # It would run a test program, whose right answer is "no".
  with_cmake . -DCMAKE_CROSSCOMPILING_EMULATOR=/bin/false -DENABLE_{TEST,TAR,CPIO,CAT,OPENSSL,CNG,LIBXML2,EXPAT,ICONV,ACL,XATTR,WERROR,PCREPOSIX,LibGCC}=OFF -DCMAKE_C_FLAGS=-DLZMA_API_STATIC
  rm -f "$prefix"/lib/libarchive.dll.a "$prefix"/bin/libarchive*.dll
}
# Schannel is Windows's own TLS, so the system's certificates apply. SSPI lets a proxy use the Windows login.
build_curl() {
  with_cmake . -DHTTP_ONLY=ON -DCURL_USE_SCHANNEL=ON -DCURL_WINDOWS_SSPI=ON -DENABLE_UNICODE=ON -DBUILD_CURL_EXE=OFF -DCURL_USE_{LIBSSH2,LIBPSL}=OFF \
    -DUSE_LIBIDN2=OFF -DCURL_ZLIB=OFF -DCMAKE_C_FLAGS=-D_WIN32_WINNT=0x0A00
}

# build_windows_libraries PREFIX. A library that is there already is not built again.
build_windows_libraries() {
  local prefix=$1 sources=$1/sources name
  mkdir -p "$prefix"/{lib,include,built,licenses} "$sources"
  for name in "${windows_sources[@]}"; do
    [[ -e $prefix/built/$name ]] && continue
    need_packages dpkg-dev make nasm perl python3 unicode-data
    [[ -d $sources/$name ]] || quietly fetch_sources "$sources"
    echo "Building for Windows: $(head -n 1 "$sources/$name/debian/changelog" | cut -d ' ' -f 1,2)" >&2
    (cd "$sources/$name" && quietly "build_$name")
    cp "$sources/$name/debian/copyright" "$prefix/licenses/$name.txt"
    touch "$prefix/built/$name"
  done
  rm -rf "$sources"
  # These are headers alone, and the same for every system.
  for name in CLI doctest nlohmann toml++ utf8cpp; do ln -sfn "/usr/include/$name" "$prefix/include/$name"; done
  for name in libcli11-dev libtomlplusplus-dev libutfcpp-dev nlohmann-json3-dev; do
    [[ ! -e /usr/share/doc/$name/copyright ]] || cp "/usr/share/doc/$name/copyright" "$prefix/licenses/${name%-dev}.txt"
  done
}
