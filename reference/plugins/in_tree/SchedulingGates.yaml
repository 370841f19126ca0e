# Models pkg/scheduler/framework/plugins/schedulinggates/scheduling_gates.go. Upstream's function
# names are those of 1.37.
apiVersion: schedcheck/v1
kind: Plugin
name: SchedulingGates
description: Keeps a pod out of activeQ while it has a scheduling gate.
preEnqueue:
  # This rule models PreEnqueue.
  - name: gated
    reject: has(pod.spec.schedulingGates)
    code: UnschedulableAndUnresolvable
events:
  # isSchedulableAfterUpdateTargetPodSchedulingGatesEliminated requeues the pod when its own last
  # gate is removed.
  - resource: Pod
    actions: [UpdatePodSchedulingGatesEliminated]
    queue: isSelf(new)
