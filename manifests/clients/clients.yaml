# The programs that envforge runs, and the private copies that it fetches where PATH has none that will do.
micromamba:
  oldest: 2.9.0  # the first that can skip a package's link scripts
  release: https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0
  package: micromamba-2.9.0-0.tar.bz2  # on conda-forge; it holds the same program
  sha256:
    linux-64: 366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3
    linux-aarch64: fe8bffa6cc758912133bffc5f191347ab5adb275d34b6516ce66f569e4208516
    win-64: a6d804394b2418991c4e29562853eaace2f2ce9d9da661a98e74e02e8dbb44b0
uv:
  oldest: 0.10.12
  # Older ones can take Windows's processor to be x86_64, and then leave out whatever is marked for AMD64.
  oldest_for_windows: 0.13.10
py-spy:  # `watch` reads Python's stacks with it
  oldest: 0.4.0  # the first that knows Python 3.12 and 3.13
