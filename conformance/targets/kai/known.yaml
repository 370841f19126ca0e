apiVersion: schedcheck/v1
kind: KnownFailures
description: The cases that KAI Scheduler 0.13.0 fails. Paths are in its source tree.
failures:
  - name: anti-negative-namespace-selector
    reason: >-
      It borrows kube-scheduler's InterPodAffinity
      (pkg/scheduler/k8s_internal/predicates/predicates.go:116), in which a negative
      namespaceSelector also matches the namespaces that it excludes (kubernetes#141563).
  - name: fit-init-container-after-sidecar
    reason: >-
      A sidecar is treated as an ordinary init container, so its request is not added to that of a
      later init container (pkg/scheduler/api/pod_info/pod_info.go:358, kai#1556).
  - name: fit-large-sidecar-counts-once
    reason: >-
      A sidecar is treated as an ordinary init container, so its request is not added to that of the
      pod's containers (pkg/scheduler/api/pod_info/pod_info.go:358, kai#1556).
  - name: fit-node-lists-resource-with-zero
    reason: >-
      A node that lists a MIG resource is taken to be in MIG mode even if the amount is 0, and so
      refuses whole GPUs (pkg/scheduler/api/node_info/node_info.go:673, kai#1123).
  - name: fit-pod-level-requests
    reason: >-
      A pod's request is computed from its containers and overhead alone, and pod-level requests are
      not read (pkg/scheduler/api/pod_info/pod_info.go:354).
  - name: fit-sidecar-adds-up
    reason: >-
      A sidecar is treated as an ordinary init container, so its request is not added to that of the
      pod's containers (pkg/scheduler/api/pod_info/pod_info.go:358, kai#1556).
  - name: fit-terminating-pod-keeps-slot
    reason: >-
      The slot of a terminating pod counts as available
      (pkg/scheduler/plugins/predicates/predicates.go:266), and a pod with no requests is bound
      without waiting for what is being released (pkg/scheduler/api/node_info/node_info.go:147).
  - name: fit-zero-of-absent-resource
    reason: >-
      A pod is rejected if it names a resource that no node has, even if it asks for 0
      (pkg/scheduler/k8s_internal/predicates/maxNodeResources.go:82). kai#1227 fixed this in
      passing.
  - name: fit-zero-of-exhausted-resource
    reason: >-
      A resource that is used up is dropped from the node's free resources, and a missing resource
      fails even a request of 0 (pkg/scheduler/api/resource_info/base_resources.go:99). kai#1146
      fixed this in passing.
  - name: gang-spare-member-fits-nowhere
    reason: >-
      Only the first minMember pods of a gang are tried
      (pkg/scheduler/api/podgroup_info/allocation_info.go:47), and the gang is given up if one of
      them fails (pkg/scheduler/actions/common/allocate.go:113). The spare member never takes its
      place.
  - name: gang-spare-member-lacks-volume
    reason: >-
      Only the first minMember pods of a gang are tried
      (pkg/scheduler/api/podgroup_info/allocation_info.go:47), and the gang is given up if one of
      them fails (pkg/scheduler/actions/common/allocate.go:113). The spare member never takes its
      place.
  - name: preemption-lookalike-port
    reason: >-
      A pod's signature has only the low byte of each host port
      (pkg/scheduler/api/pod_info/scheduling_constraints_signature.go:94, kai#1152). So the second
      pod passes for the first, whose preemption failed, and is skipped.
  - name: preemption-policy-never
    reason: >-
      Preemption never reads preemptionPolicy (pkg/scheduler/actions/preempt/preempt.go:99).
      Upstream knows, and has put off support for it (kai#1032, kai#1584).
  - name: preemption-spares-needed-peer
    reason: >-
      A simulated victim is put back on its node as a terminating pod
      (pkg/scheduler/framework/statement.go:92), where affinity still sees it
      (pkg/scheduler/api/node_info/node_info.go:391). So the preemptor seems to fit after evicting
      the pod that it needs.
