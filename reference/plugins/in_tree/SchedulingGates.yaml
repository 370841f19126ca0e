apiVersion: schedcheck/v1
kind: Plugin
name: SchedulingGates
description: Holds a pod back while it has a scheduling gate.
preEnqueue:
  - name: gated
    reject: has(pod.spec.schedulingGates)
    code: UnschedulableAndUnresolvable
events:
  - resource: Pod
    actions: [UpdatePodSchedulingGatesEliminated]
    queue: isSelf(new)
