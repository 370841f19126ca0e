apiVersion: schedcheck/v1
kind: KnownFailures
description: The cases that Volcano 1.15.1's agent scheduler fails. Paths are in its source tree.
failures:
  - name: anti-negative-namespace-selector
    reason: >-
      It borrows kube-scheduler's InterPodAffinity
      (pkg/scheduler/plugins/predicates/predicates.go:554), in which a negative namespaceSelector
      also matches the namespaces that it excludes (kubernetes#141563).
  - name: anti-one-of-two-repellers-deleted
    reason: >-
      The snapshot's list of nodes with anti-affinity keeps the first copy of a node that it was
      given (pkg/scheduler/plugins/util/k8s/snapshot.go:270, volcano#5638). That copy still has the
      deleted pod.
  - name: anti-repeller-node-changes-zone
    reason: >-
      The snapshot's list of nodes with anti-affinity keeps the first copy of a node that it was
      given (pkg/scheduler/plugins/util/k8s/snapshot.go:270, volcano#5638). That copy still has the
      old zone.
  - name: anti-second-repeller
    reason: >-
      The snapshot's list of nodes with anti-affinity keeps the first copy of a node that it was
      given (pkg/scheduler/plugins/util/k8s/snapshot.go:270, volcano#5638). That copy lacks the
      second pod.
  - name: binding-claim-created-after-pod
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: binding-csinode-deleted
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: node-recreated-takes-pods
    reason: >-
      A deleted node stays in the list that snapshots are made from
      (pkg/agentscheduler/cache/event_handlers.go:385), and overwrites its successor there. The
      first binding to the new node then records the old node's count of bindings, and every later
      one is refused as a conflict (pkg/agentscheduler/cache/binder.go:131).
  - name: pod-on-absent-node
    crash: true
    reason: >-
      The cache makes an entry with no Node for the pod's node
      (pkg/agentscheduler/cache/event_handlers.go:53), and the next snapshot panics on it
      (pkg/scheduler/plugins/util/k8s/snapshot.go:136, volcano#5924).
  - name: pod-terminates-after-its-node
    crash: true
    reason: >-
      The cache makes an entry with no Node for the pod's node
      (pkg/agentscheduler/cache/event_handlers.go:53), and the next snapshot panics on it
      (pkg/scheduler/plugins/util/k8s/snapshot.go:136, volcano#5924).
  - name: resize-moves-between-containers
    reason: >-
      Its own code takes the larger of the old and the new request for each container, and then adds
      them up (pkg/scheduler/api/pod_info.go:222). kube-scheduler had the same fault
      (kubernetes#140047).
  - name: spread-empty-selector
    reason: >-
      It borrows kube-scheduler's PodTopologySpread
      (pkg/scheduler/plugins/predicates/predicates.go:586), which counts no pod for an empty
      selector (kubernetes#141340).
  - name: volume-attachment-deleted
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: volume-attachment-deleted-for-ephemeral
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: volume-claim-bound-elsewhere
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: volume-driver-reregisters
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: volume-limit-removed
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: volume-node-added
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: volume-shared-counts-once
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: volume-sharer-arrives
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: volume-slot-freed
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
  - name: zone-volume-relabelled
    reason: >-
      No pod with a claim can bind. VolumeBinding's PreBind runs without its Reserve
      (pkg/agentscheduler/plugins/predicates/predicates.go:92), and always fails
      (pkg/scheduler/capabilities/volumebinding/binder.go:531).
