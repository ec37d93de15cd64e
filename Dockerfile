# The image holds the program of a Linux release archive, which must be in release/.
# `./x package` puts one there. Then: docker build --tag lendwatt .
ARG BASE=docker.io/library/debian:12-slim

FROM $BASE AS archive
COPY release/lendwatt-*-linux-gnu.tar.gz /release/
RUN mkdir /unpacked && \
    newest=$(ls /release/*-"$(uname -m)"-* | sort --version-sort | tail -n 1) && \
    tar --extract --file "$newest" --strip-components 1 --directory /unpacked

FROM $BASE
# NVIDIA's runtime adds the driver, and with it CUDA. Its Vulkan driver, which searches the bases that have no
# shipped CUDA kernel, needs these libraries from the image.
RUN apt-get update && \
    apt-get install --yes --no-install-recommends libvulkan1 libegl1 libxext6 && \
    rm -rf /var/lib/apt/lists/* /var/cache/apt/* && \
    useradd --uid 10001 --user-group --home-dir /data --no-create-home --no-log-init lendwatt && \
    install --directory --owner lendwatt --group lendwatt /data
COPY --from=archive /unpacked/lendwatt /usr/local/bin/
COPY --from=archive /unpacked/LICENSE-* /unpacked/THIRD-PARTY-NOTICES.txt /usr/share/doc/lendwatt/

ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics \
    XDG_DATA_HOME=/data \
    XDG_CACHE_HOME=/data/cache
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
# The program is process 1, so SIGTERM reaches it, and it saves before it ends.
ENTRYPOINT ["lendwatt"]
CMD ["--help"]
