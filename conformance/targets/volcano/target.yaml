# Volcano's batch scheduler, with the controllers that give each pod a PodGroup and open its queue.
# The configuration is the project's default.
apiVersion: schedcheck/v1
kind: Target
name: volcano
command:
  - "{checkout}/_output/bin/vc-scheduler"
  - --kubeconfig={kubeconfig}
  - --scheduler-conf={config}
  - --leader-elect=false
  - --schedule-period=200ms
  - -v=3
companions:
  - - "{checkout}/_output/bin/vc-controller-manager"
    - --kubeconfig={kubeconfig}
    - --leader-elect=false
    - --controllers=+pg-controller,+queue-controller
env: {DEBUG_SOCKET_DIR: "{tmp}"}
parallel: true
config:
  actions: enqueue, allocate, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
configWith:
  # `enqueue` admits no pod to a full cluster, so `preempt` would never see one.
  preemption: {actions: "allocate, backfill, preempt"}
crds: ["{checkout}/config/crd/volcano/bases"]
podTemplate:
  spec: {schedulerName: volcano}
gang:
  objects:
    - apiVersion: scheduling.volcano.sh/v1beta1
      kind: PodGroup
      metadata: {name: "{gang}"}
      spec: {minMember: "{min}", queue: default, priorityClassName: "{priorityClass}"}
  podTemplate:
    metadata:
      annotations: {scheduling.k8s.io/group-name: "{gang}"}
capabilities:
  [resources, sidecars, pod-resources, resize, taints, tolerated-cordon, node-affinity, host-ports,
   pod-affinity, topology-spread, spread-policies, min-domains, match-label-keys, scheduling-gates,
   volume-limits, inline-disks, volume-attachments, volume-binding, volume-zones, strict-priority,
   preemption, gangs, gangs-wait-for-members, gangs-hold-no-room]
known: known.yaml
