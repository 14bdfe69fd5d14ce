# @NAME@: @STACK@
# Keep this file beside the manifest, with the tarball that envforge's scripts/package makes. Then:
# docker build -t IMAGE . && docker run --gpus all -it IMAGE
FROM debian:12-slim
# Frameworks that compile kernels while they run need a C compiler.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates gcc libc6-dev && rm -rf /var/lib/apt/lists/*
ADD envforge-*-linux-@PROCESSOR@.tar.gz /opt/
ENV PATH=/opt/envforge/bin:$PATH ENVFORGE_HOME=/opt/envforge/home NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
WORKDIR /opt/envforge/manifest
RUN @WRITE@
@COPY@
RUN envforge create --locked@CONSENT@ --name @NAME@ && envforge gc
# An image cannot keep the bytecode that Python compiles at run time. Some packages hold files that are not meant to compile.
RUN find "$ENVFORGE_HOME/envs/@NAME@/lib" -name site-packages -exec envforge run @NAME@ -- python -m compileall -q -j 0 {} \; 2>/dev/null || true
WORKDIR /work
ENTRYPOINT ["envforge", "run", "@NAME@", "--"]
CMD ["bash"]
