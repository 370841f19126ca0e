apiVersion: schedcheck/v1
kind: Plugin
name: TaintToleration
description: Keeps pods off nodes whose taints they do not tolerate.
filter:
  - name: untolerated
    reject: "!toleratesNode(pod, node)"
    code: UnschedulableAndUnresolvable
events:
  - resource: Node
    actions: [Add, UpdateNodeTaint]
    queue: toleratesNode(pod, new) && (old == null || !toleratesNode(pod, old))
  - resource: Pod
    actions: [UpdatePodToleration]
    queue: isSelf(new)
