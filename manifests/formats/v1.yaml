# Never edit this file. Locks and environments on users' disks hold hashes that were taken over these words.
# What envforge shows and knows today is in manifests/matrix/libraries.yaml.
titles: {tensorflow: TensorFlow, pytorch: PyTorch, jax: JAX}
packages: [tensorflow, tensorflow-gpu, tensorflow-cpu, tensorflow-intel, tensorflow-rocm, intel-tensorflow,
           tf-nightly, tf-nightly-gpu, tf-nightly-cpu, torch, jax]
