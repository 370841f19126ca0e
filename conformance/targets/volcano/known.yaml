apiVersion: schedcheck/v1
kind: KnownFailures
description: The cases that Volcano 1.15.1 fails. Paths are in its source tree.
failures:
  - name: anti-negative-namespace-selector
    reason: >-
      It borrows kube-scheduler's InterPodAffinity
      (pkg/scheduler/plugins/predicates/predicates.go:554), in which a negative namespaceSelector
      also matches the namespaces that it excludes (kubernetes#141563).
  - name: binding-reserved-volume-deleted
    reason: >-
      An unbound claim counts as a request for an attachment slot of its class's provisioner, even
      of kubernetes.io/no-provisioner, for which no node has slots
      (pkg/scheduler/cache/event_handlers.go:226). So the pod never fits, unless
      --ignored-provisioners lists that name.
  - name: binding-volume-enables-preemption
    reason: >-
      An unbound claim counts as a request for an attachment slot of its class's provisioner, even
      of kubernetes.io/no-provisioner, for which no node has slots
      (pkg/scheduler/cache/event_handlers.go:226). So no eviction seems to help, unless
      --ignored-provisioners lists that name.
  - name: fit-pending-pod-shrinks
    reason: >-
      The controller copies a pod's requests into its PodGroup once, and ignores updates of the pod
      (pkg/controllers/podgroup/pg_controller.go:94). So enqueue still judges the pod by its old
      size, and keeps it out (pkg/scheduler/actions/enqueue/enqueue.go:95).
  - name: fit-placed-pod-shrinks
    reason: >-
      The controller copies a pod's requests into its PodGroup once, and ignores updates of the pod
      (pkg/controllers/podgroup/pg_controller.go:94). What the pod gave up stays reserved in the
      queue, so the other pod is not admitted (pkg/scheduler/plugins/proportion/proportion.go:176).
  - name: node-recreated-keeps-its-pods
    reason: >-
      The cache forgets a node's pods along with the node
      (pkg/scheduler/cache/event_handlers.go:596), so the new node of that name starts empty and is
      overbooked.
  - name: nominee-repels
    reason: >-
      A nomination holds room only within a session, and the filters never see nominated pods
      (pkg/scheduler/plugins/predicates/predicates.go:740). Here backfill binds a pod that the
      nominee repels (pkg/scheduler/actions/backfill/backfill.go:82).
  - name: preemption-lookalike-port
    reason: >-
      Preemption accepts a node whose port is taken, and then checks only that the evictions free
      enough resources (pkg/scheduler/actions/preempt/preempt.go:410). So it evicts a pod for a
      preemptor that still cannot run there.
  - name: preemption-spares-needed-peer
    reason: >-
      Preemption runs the filters before it chooses victims, and afterwards checks only resources
      (pkg/scheduler/actions/preempt/preempt.go:410). So it evicts the pod that the preemptor's
      affinity needs.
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
  - name: volume-claim-bound-elsewhere
    reason: >-
      A pod's attachment slots are counted when the pod is added or updated
      (pkg/scheduler/cache/event_handlers.go:256). Claims have no event handler
      (pkg/scheduler/cache/cache.go:681), so the claim goes on counting against its class's driver.
  - name: volume-shared-counts-once
    reason: >-
      Each pod requests one attachment slot for each of its claims, whether or not another pod on
      the node has the same volume (pkg/scheduler/cache/event_handlers.go:164). A fix is proposed in
      volcano#5552.
  - name: volume-sharer-arrives
    reason: >-
      Each pod requests one attachment slot for each of its claims, whether or not another pod on
      the node has the same volume (pkg/scheduler/cache/event_handlers.go:164). A fix is proposed in
      volcano#5552.
