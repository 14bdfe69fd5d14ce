# @NAME@: @STACK@
# Put envforge's tarball beside this file. Then: docker build -t IMAGE . && docker run --gpus all -it IMAGE
FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
ADD envforge-*-linux-x86_64.tar.gz /opt/
ENV PATH=/opt/envforge/bin:$PATH ENVFORGE_HOME=/opt/envforge/home NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
WORKDIR /opt/envforge/manifest
RUN @WRITE@
# Add --allow-build, and COPY their inputs, if the manifest has build steps that you trust.
RUN envforge create --locked --name @NAME@ && envforge gc
WORKDIR /work
ENTRYPOINT ["envforge", "run", "@NAME@", "--"]
CMD ["bash"]
