# The rules that decide which cluster events an update emits, and which pods those events reach.
# They are expressions over the objects `old` and `new`. The reference evaluates them and the prover
# translates them to formulas, so the two cannot disagree about what an event means.
#
# Models pkg/scheduler/framework/events.go, and two functions of
# pkg/scheduler/backend/queue/scheduling_queue.go in 1.36.
functions:
  # True if the node `other` has a condition that `n` does not have with the same status.
  lacksConditionOf(n, other): >
    other.status.conditions.exists(c,
      !n.status.conditions.exists(d, d.type == c.type && d.status == c.status))
  # True if the affinity term `t` of the unschedulable pod matches the pod `p`
  # (AffinityTerm.Matches).
  wanted(t, p): >
    selects(t.labelSelector, p.metadata.labels) &&
    (has(t.namespaces) || has(t.namespaceSelector)
       ? p.metadata.namespace in t.namespaces ||
         selects(t.namespaceSelector, namespaces.named(p.metadata.namespace).metadata.labels)
       : p.metadata.namespace == pod.metadata.namespace)

# An update emits each action whose `when` holds. The order is upstream's, which matters in the
# releases that emit only the first action of a node update (defect B06).
updates:
  # This list models NodeSchedulingPropertiesChange. Uncordoning a node counts as a taint update
  # (extractNodeSpecUnschedulableChange).
  Node:
    - {action: UpdateNodeTaint, when: "old.spec.unschedulable && !new.spec.unschedulable"}
    - {action: UpdateNodeAllocatable, when: old.status.allocatable != new.status.allocatable}
    - {action: UpdateNodeLabel, when: old.metadata.labels != new.metadata.labels}
    - {action: UpdateNodeTaint, when: old.spec.taints != new.spec.taints}
    - {action: UpdateNodeCondition, when: "lacksConditionOf(old, new) || lacksConditionOf(new, old)"}
    - {action: UpdateNodeAnnotation, when: old.metadata.annotations != new.metadata.annotations}
    - {action: UpdateNodeDeclaredFeature, when: old.status.declaredFeatures != new.status.declaredFeatures}
  # This list models PodSchedulingPropertiesChange.
  Pod:
    - {action: UpdatePodLabel, when: old.metadata.labels != new.metadata.labels}
    - action: UpdatePodScaleDown
      when: requests(old).exists(r, !(r in requests(new)) || requests(new)[r] < requests(old)[r])
    - action: UpdatePodScaleUp
      when: requests(new).exists(r, !(r in requests(old)) || requests(new)[r] > requests(old)[r])
    - action: UpdatePodSchedulingGatesEliminated
      when: has(old.spec.schedulingGates) && !has(new.spec.schedulingGates)
    - {action: UpdatePodToleration, when: old.spec.tolerations != new.spec.tolerations}
    - action: UpdatePodGeneratedResourceClaim
      when: old.status.resourceClaimStatuses != new.status.resourceClaimStatuses

# With defect N17, this replaces the condition of UpdatePodToleration: extractPodTolerationChange
# compares only the number of tolerations.
tolerationsCounted: size(old.spec.tolerations) != size(new.spec.tolerations)

# This models isPodUpdated, which is true if more than the pod's status and finalizers has changed.
podUpdated: >
  old.spec != new.spec || old.metadata.labels != new.metadata.labels ||
  old.metadata.annotations != new.metadata.annotations ||
  old.metadata.ownerReferences != new.metadata.ownerReferences ||
  terminating(old) != terminating(new)

# True if any required affinity term of the unschedulable `pod` matches the assigned pod `new`, on
# whichever node that runs. With defect B03 or B03b, this selects the pods that an assigned pod's
# Add or Update reaches (getUnschedulablePodsWithCrossTopologyTerm).
affine: >
  pod.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution.exists(t, wanted(t, new))
