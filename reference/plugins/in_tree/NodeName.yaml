apiVersion: schedcheck/v1
kind: Plugin
name: NodeName
description: Keeps a pod that names a node off the others. A pod in the queue never names one.
filter:
  - name: other-node
    reject: placed(pod) && pod.spec.nodeName != node.metadata.name
    code: UnschedulableAndUnresolvable
events:
  - name: nodes
    resource: Node
    actions: [Add]
history:
  - releases: ..1.31
    events: {nodes: [Add, Update]}
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint]}
defects:
  S06:
    events: {nodes: [Add]}
