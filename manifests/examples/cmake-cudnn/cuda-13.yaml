name: cmake-cuda-13
cuda: 13.0
cudnn: 9.12
toolchain: true
conda: [cmake, ninja]
build:
  - name: relu
    run: |
      cmake -S . -B "$ENVFORGE_BUILD_DIR" -G Ninja -DCMAKE_INSTALL_PREFIX="$ENVFORGE_PREFIX"
      cmake --build "$ENVFORGE_BUILD_DIR" --target install
    inputs: [CMakeLists.txt, relu.cu]
notes: A CMake project that links cuDNN. Afterwards, `envforge run cmake-cuda-13 -- relu`.
