name: torch-extension
framework: pytorch
toolchain: true
pip: [ninja, numpy]
build:
  - name: extension
    # pip builds where the sources are, so it gets a copy.
    run: |
      cp setup.py twice.cu "$ENVFORGE_BUILD_DIR"
      pip install --no-build-isolation --no-deps --no-index --no-cache-dir "$ENVFORGE_BUILD_DIR"
    inputs: [setup.py, twice.cu]
  - name: imports
    run: python -c "import torch, twice; print(torch.ops.twice.twice)"
    needs: [extension]
notes: A PyTorch CUDA extension. Afterwards, `import torch, twice` and call `torch.ops.twice.twice(tensor)`.
