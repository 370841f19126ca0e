apiVersion: schedcheck/v1
kind: Plugin
name: TaintToleration
description: Keeps pods off nodes whose taints they do not tolerate.
filter:
  - name: untolerated
    reject: "!toleratesNode(pod, node)"
    code: UnschedulableAndUnresolvable
events:
  - name: nodes
    resource: Node
    actions: [Add, UpdateNodeTaint]
    queue: toleratesNode(pod, new) && (old == null || !toleratesNode(pod, old))
  - name: tolerations
    resource: Pod
    actions: [UpdatePodToleration]
    queue: isSelf(new)
history:
  - {releases: ..1.30, unhinted: true}
  - releases: ..1.31
    events: {nodes: [Add, Update]}
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint]}
  - releases: ..1.30, 1.31.. hints off
    events: {tolerations: []}
  - releases: 1.37..
    resources: {tolerations: TargetPod}
defects:
  S06:
    events: {nodes: [Add, UpdateNodeTaint]}
