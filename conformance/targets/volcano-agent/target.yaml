# Volcano's agent scheduler, which schedules one pod at a time from a queue like kube-scheduler's.
apiVersion: schedcheck/v1
kind: Target
name: volcano-agent
command:
  - "{checkout}/_output/bin/vc-agent-scheduler"
  - --kubeconfig={kubeconfig}
  - --scheduler-conf={config}
  - --leader-elect=false
  - -v=4
env: {DEBUG_SOCKET_DIR: "{tmp}"}
parallel: true
config:
  actions: allocate
  tiers:
    - plugins: [{name: predicates}, {name: nodeorder}]
crds: ["{checkout}/config/crd/volcano/bases"]
podTemplate:
  spec: {schedulerName: agent-scheduler}
capabilities:
  [resources, sidecars, pod-resources, resize, taints, tolerated-cordon, node-affinity, host-ports,
   pod-affinity, topology-spread, spread-policies, min-domains, match-label-keys, volume-limits,
   inline-disks, volume-attachments, volume-binding, volume-zones, unregistered-drivers,
   ignores-cluster-totals]
known: known.yaml
