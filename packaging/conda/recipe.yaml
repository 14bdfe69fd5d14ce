# A conda package of envforge. `scripts/package conda` builds it with rattler-build.
package:
  name: envforge
  version: ${{ env.get("ENVFORGE_VERSION") }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    # conda keeps pip off the index, and pip has to fetch the source of the Python parser. Its hashes are checked.
    - unset "${!PIP_NO_@}" PIP_IGNORE_INSTALLED
    - cmake ${CMAKE_ARGS} -S . -B out -G Ninja -DENVFORGE_TESTS=OFF -DCMAKE_CXX_STANDARD_LIBRARIES=-liconv
    - cmake --build out --parallel "${CPU_COUNT}" --target envforge
    - cmake --install out --strip

requirements:
  build:
    - gxx_${{ target_platform }} 13.*
    - sysroot_${{ target_platform }} 2.28.*
    - cmake
    - ninja
    - pkg-config
    - pip
  host:
    - cli11
    - fmt
    - isa-l
    - libarchive
    - libcurl
    - libiconv
    - liblzma-devel
    - nlohmann_json
    - openssl
    - re2
    - tomlplusplus
    - uriparser
    - utfcpp
    - xxhash
    - yaml-cpp

tests:
  - script:
      - envforge --version
      - envforge plan "${PREFIX}/share/envforge/manifests/pytorch.yaml" --gpu A100 --driver 580

about:
  summary: CUDA, cuDNN and a deep-learning framework that fit the machine, without root
