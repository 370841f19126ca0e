apiVersion: schedcheck/v1
kind: Plugin
name: NodeName
description: Keeps a pod that names a node off the others. A pod in the queue never names one.
filter:
  - name: other-node
    reject: placed(pod) && pod.spec.nodeName != node.metadata.name
    code: UnschedulableAndUnresolvable
events:
  - resource: Node
    actions: [Add]
