#!/usr/bin/env bash
# A throwaway one-node Kubernetes with the images localhost/busybox:1 and localhost/app:1.
#   exports=$(k8s.sh start DIR) && eval "$exports"    # puts DIR/bin/kubectl on PATH
#   k8s.sh stop DIR
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$(realpath "$0")")/lib.sh"

VERSION=1.34
PREFIX=$(realpath -m "$CACHE/kubernetes-$VERSION")

prepare() {
  [[ ! -e $DIR/bin/kubectl ]] || die "$DIR/bin/kubectl is in the way"
  apt_install containerd runc containernetworking-plugins busybox-static iproute2 openssl
  conda_install "$PREFIX" kubernetes-{server,node,client}=$VERSION etcd

  # One self-signed certificate is the CA, every server's and every client's.
  openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /O=system:masters/CN=admin \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$STATE/key.pem" -out "$STATE/cert.pem" 2>/dev/null

  cat >"$STATE/kubeconfig" <<YAML
apiVersion: v1
kind: Config
clusters: [{name: local, cluster: {server: "https://127.0.0.1:6443", certificate-authority: cert.pem}}]
users: [{name: admin, user: {client-certificate: cert.pem, client-key: key.pem}}]
contexts: [{name: local, context: {cluster: local, user: admin}}]
current-context: local
YAML

  cat >"$STATE/containerd.toml" <<TOML
version = 2
root = "$STATE/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/pause:1"
  restrict_oom_score_adj = true # so that CAP_SYS_RESOURCE is not needed
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
  conf_dir = "$STATE/cni"
TOML

  # Pods share a bridge inside the cluster's network namespace, with no gateway.
  mkdir "$STATE/cni"
  cat >"$STATE/cni/pods.conflist" <<JSON
{"cniVersion": "1.0.0", "name": "pods", "plugins": [
  {"type": "bridge", "bridge": "pods0", "ipam": {"type": "host-local", "subnet": "192.0.2.0/24"}}]}
JSON

  cat >"$STATE/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: 127.0.0.1
healthzPort: 0
tlsCertFile: $STATE/cert.pem
tlsPrivateKeyFile: $STATE/key.pem
authentication: {x509: {clientCAFile: $STATE/cert.pem}}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
podLogsDir: $STATE/pod-logs
volumePluginDir: $STATE/volume-plugins
resolvConf: ""
makeIPTablesUtilChains: false
failSwapOn: false
failCgroupV1: false
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
# The images cannot be pulled again, so keep them however full the disk is.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 50Mi}
YAML

  # The wrapper enters only the network namespace: the caller's files stay in view.
  cat >"$STATE/kubectl" <<SH
#!/usr/bin/env bash
$(declare -f start_time pid_alive)
pid_alive $STATE/pid || { echo "kubectl: the cluster in $DIR is not running" >&2; exit 1; }
read -r pid _ <$STATE/pid
export KUBECONFIG=$STATE/kubeconfig KUBECACHEDIR=$STATE/kubectl-cache
exec nsenter --target "\$pid" --net $(printf %q "$PREFIX/bin/kubectl") "\$@"
SH
  chmod +x "$STATE/kubectl"
  mkdir -p "$DIR/bin"
  ln -s "$STATE/kubectl" "$DIR/bin/kubectl"
}

# The kubelet writes to fixed folders and sets machine-wide kernel options
# (panic on oops among them). Give it private stand-ins for both.
shield_machine() {
  local option
  mount -t tmpfs -o mode=755 tmpfs /var/lib
  mount -t tmpfs -o mode=755 tmpfs /var/log
  for option in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops} \
    kernel/keys/root_max{keys,bytes}; do
    cat "/proc/sys/$option" >"/run/${option##*/}"
    mount --bind "/run/${option##*/}" "/proc/sys/$option"
  done
}

node_ready() {
  kubectl wait --for=condition=Ready --timeout=0 node/127.0.0.1 &&
    [[ -z $(kubectl get node/127.0.0.1 -o 'jsonpath={.spec.taints}') ]]
}

boot() {
  local cert=$STATE/cert.pem key=$STATE/key.pem
  export PATH=$PREFIX/bin:$PATH KUBECONFIG=$STATE/kubeconfig
  shield_machine

  daemon containerd containerd --config "$STATE/containerd.toml"
  daemon etcd etcd --data-dir /run/etcd \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
    --listen-peer-urls http://127.0.0.1:2380
  daemon apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
    --service-cluster-ip-range 198.51.100.0/24 --authorization-mode RBAC \
    --tls-cert-file "$cert" --tls-private-key-file "$key" --client-ca-file "$cert" \
    --kubelet-client-certificate "$cert" --kubelet-client-key "$key" \
    --service-account-issuer https://127.0.0.1:6443 \
    --service-account-key-file "$cert" --service-account-signing-key-file "$key"

  wait_until 30 containerd test -S /run/containerd/containerd.sock
  busybox_image localhost/pause:1 sleep infinity | ctr -n k8s.io images import -
  busybox_image localhost/busybox:1 sh | ctr -n k8s.io images import -
  APP=1 busybox_image localhost/app:1 sh | ctr -n k8s.io images import -

  wait_until 90 "the API server" kubectl get --raw /readyz
  daemon controller-manager kube-controller-manager --kubeconfig "$KUBECONFIG" \
    --secure-port 0 --leader-elect=false --flex-volume-plugin-dir "$STATE/volume-plugins" \
    --root-ca-file "$cert" --service-account-private-key-file "$key"
  daemon scheduler kube-scheduler --kubeconfig "$KUBECONFIG" --secure-port 0 --leader-elect=false
  # Naming the node 127.0.0.1 is how a kubelet comes to report a loopback address.
  daemon kubelet kubelet --kubeconfig "$KUBECONFIG" --config "$STATE/kubelet.yaml" \
    --root-dir "$STATE/kubelet" --hostname-override 127.0.0.1

  wait_until 60 "the node" node_ready
  wait_until 30 "the default service account" kubectl get serviceaccount default
  wait_until 30 "the CA config map" kubectl get configmap kube-root-ca.crt
}

exports() {
  echo "export PATH=$DIR/bin:\"\$PATH\""
  echo "export WHYBREAK_TEST_KUBERNETES=1"
}

service_main k8s "$@"
