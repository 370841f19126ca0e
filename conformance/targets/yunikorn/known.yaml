apiVersion: schedcheck/v1
kind: KnownFailures
description: The cases that YuniKorn 1.9.0 fails. Paths are in yunikorn-k8shim's source tree.
failures:
  - name: anti-negative-namespace-selector
    reason: >-
      It borrows kube-scheduler's InterPodAffinity (pkg/plugin/predicates/predicate_manager.go:358),
      in which a negative namespaceSelector also matches the namespaces that it excludes
      (kubernetes#141563).
  - name: ports-shared-by-two-pods
    reason: >-
      It borrows kube-scheduler's NodeInfo (pkg/cache/external/scheduler_cache.go:391), which frees
      the host port of a removed pod even if another pod has it too (defect N44).
  - name: resize-moves-between-containers
    reason: >-
      Its own code takes the larger of the old and the new request for each container, and then adds
      them up (pkg/common/resource.go:75). kube-scheduler had the same fault (kubernetes#140047).
  - name: spread-empty-selector
    reason: >-
      It borrows kube-scheduler's PodTopologySpread
      (pkg/plugin/predicates/predicate_manager.go:357), which counts no pod for an empty selector
      (kubernetes#141340).
