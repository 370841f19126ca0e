apiVersion: schedcheck/v1
kind: Plugin
name: NodeUnschedulable
description: Keeps pods off cordoned nodes.
functions:
  toleratesCordon(p): >
    p.spec.tolerations.exists(t, tolerates(t, 'node.kubernetes.io/unschedulable', '', 'NoSchedule'))
  wasCordoned(n): n.spec.unschedulable
filter:
  - name: cordoned
    reject: node.spec.unschedulable && !toleratesCordon(pod)
    code: UnschedulableAndUnresolvable
events:
  - name: nodes
    resource: Node
    actions: [Add, UpdateNodeTaint]
    queue: "!new.spec.unschedulable && (old == null || wasCordoned(old))"
  - name: tolerations
    resource: Pod
    actions: [UpdatePodToleration]
    queue: isSelf(new) && toleratesCordon(new)
history:
  - {releases: ..1.29, unhinted: true}
  - releases: 1.30..1.31
    events: {nodes: [Add, Update]}
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint]}
  - releases: ..1.30, 1.31.. hints off
    events: {tolerations: []}
  - releases: 1.37..
    resources: {tolerations: TargetPod}
defects:
  B04:
    events: {tolerations: []}
  N30:
    functions:
      wasCordoned(n): "true"
