# Installs what the tests of the cluster files and of the image need. It uses the helpers of setup.sh and cross.sh.

KUBERNETES_VERSION=1.34
IMAGE_DEBIAN=bookworm

need_slurm() {
  [ "$(id -u)" = 0 ] || fail "Slurm and buildah are tested as root. Use a container or a virtual machine."
  need_program slurmctld slurmctld slurmd slurm-client munge
}

need_kubernetes() {
  local name=kubernetes-$KUBERNETES_VERSION
  # In a subshell, so that its libraries' programs stay off the PATH.
  (from_conda $name kubernetes-server=$KUBERNETES_VERSION kubernetes-client=$KUBERNETES_VERSION etcd) ||
    fail "The Kubernetes API server comes from conda-forge. Install micromamba."
  export KUBERNETES=$CACHE/$name/bin
}

need_buildah() {
  need_program buildah buildah
  export DEBIAN_IMAGE=$CACHE/debian-$IMAGE_DEBIAN.tar
  [ ! -e "$DEBIAN_IMAGE" ] || return 0
  need_program mmdebstrap mmdebstrap debian-archive-keyring
  step "Making a small Debian in $DEBIAN_IMAGE"
  mmdebstrap --quiet --variant=minbase --format=tar $IMAGE_DEBIAN "$DEBIAN_IMAGE.new" ||
    fail "The image's Debian could not be made."
  mv "$DEBIAN_IMAGE.new" "$DEBIAN_IMAGE"
}

need_cluster() {
  need_slurm
  need_kubernetes
  need_buildah
}
