# What the event handlers ask about a change. The reference evaluates these expressions and the
# prover translates them, so both mean the same by an event.
functions:
  lacksConditionOf(n, other): >
    other.status.conditions.exists(c,
      !n.status.conditions.exists(d, d.type == c.type && d.status == c.status))
  wanted(t, p): >
    selects(t.labelSelector, p.metadata.labels) &&
    (has(t.namespaces) || has(t.namespaceSelector)
       ? p.metadata.namespace in t.namespaces ||
         selects(t.namespaceSelector, namespaces.named(p.metadata.namespace).metadata.labels)
       : p.metadata.namespace == pod.metadata.namespace)

# The actions that an update amounts to, in upstream's order.
updates:
  Node:
    - {action: UpdateNodeTaint, when: "old.spec.unschedulable && !new.spec.unschedulable"}
    - {action: UpdateNodeAllocatable, when: old.status.allocatable != new.status.allocatable}
    - {action: UpdateNodeLabel, when: old.metadata.labels != new.metadata.labels}
    - {action: UpdateNodeTaint, when: old.spec.taints != new.spec.taints}
    - {action: UpdateNodeCondition, when: "lacksConditionOf(old, new) || lacksConditionOf(new, old)"}
    - {action: UpdateNodeAnnotation, when: old.metadata.annotations != new.metadata.annotations}
  Pod:
    - {action: UpdatePodLabel, when: old.metadata.labels != new.metadata.labels}
    - action: UpdatePodScaleDown
      when: requests(old).exists(r, !(r in requests(new)) || requests(new)[r] < requests(old)[r])
    - action: UpdatePodSchedulingGatesEliminated
      when: has(old.spec.schedulingGates) && !has(new.spec.schedulingGates)
    - {action: UpdatePodToleration, when: old.spec.tolerations != new.spec.tolerations}
    - action: UpdatePodGeneratedResourceClaim
      when: old.status.resourceClaimStatuses != new.status.resourceClaimStatuses

# The test for UpdatePodToleration in a release that only counts them.
tolerationsCounted: size(old.spec.tolerations) != size(new.spec.tolerations)

# Upstream's isPodUpdated: a change beyond the status and the finalizers.
podUpdated: >
  old.spec != new.spec || old.metadata.labels != new.metadata.labels ||
  old.metadata.annotations != new.metadata.annotations ||
  old.metadata.ownerReferences != new.metadata.ownerReferences ||
  terminating(old) != terminating(new)

# Any one term of the parked pod's required affinity matches the placed pod, wherever that is.
affine: >
  pod.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.exists(t, wanted(t, new))
