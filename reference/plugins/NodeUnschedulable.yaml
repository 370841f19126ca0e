apiVersion: schedcheck/v1
kind: Plugin
name: NodeUnschedulable
description: Keeps pods off cordoned nodes.
functions:
  toleratesCordon(p): >
    p.spec.tolerations.exists(t, tolerates(t, 'node.kubernetes.io/unschedulable', '', 'NoSchedule'))
filter:
  - name: cordoned
    reject: node.spec.unschedulable && !toleratesCordon(pod)
    code: UnschedulableAndUnresolvable
events:
  - resource: Node
    actions: [Add, UpdateNodeTaint]
    queue: "!new.spec.unschedulable && (old == null || old.spec.unschedulable)"
  - resource: Pod
    actions: [UpdatePodToleration]
    queue: isSelf(new) && toleratesCordon(new)
