# KAI Scheduler, with the programs that give each pod a PodGroup and that make its bindings.
apiVersion: schedcheck/v1
kind: Target
name: kai
command:
  - "{checkout}/bin/scheduler-amd64"
  - --listen-address=127.0.0.1:{port}
  - --plugin-server-port=0
  - --schedule-period=200ms
companions:
  - ["{checkout}/bin/binder-amd64", --metrics-bind-address=0, --health-probe-bind-address=0]
  - ["{checkout}/bin/podgrouper-amd64", --metrics-bind-address=0, --health-probe-bind-address=0]
parallel: true
crds: ["{checkout}/deployments/kai-scheduler/crds"]
objects: [objects.yaml]
podTemplate:
  metadata:
    labels: {kai.scheduler/queue: default-queue, kai.scheduler/preemptibility: preemptible}
  spec: {schedulerName: kai-scheduler}
gang:
  objects:
    - apiVersion: scheduling.run.ai/v2alpha2
      kind: PodGroup
      metadata: {name: "{gang}"}
      spec: {minMember: "{min}", queue: default-queue, priorityClassName: "{priorityClass}"}
  podTemplate:
    metadata:
      annotations: {pod-group-name: "{gang}"}
capabilities:
  [resources, sidecars, pod-resources, resize, taints, node-affinity, host-ports, pod-affinity,
   match-label-keys, scheduling-gates, volume-binding, strict-priority, preemption, kube-preemption,
   gangs, gangs-wait-for-members, gangs-hold-no-room]
known: known.yaml
