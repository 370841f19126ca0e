apiVersion: schedcheck/v1
kind: Plugin
name: NodeTier
description: A pod with a tier label runs only on nodes of that tier. One registration is missing.
functions:
  tier(object): object.metadata.labels['tier']
  suits(n): tier(pod) == '' || tier(n) == tier(pod)
preFilter:
  - skip: tier(pod) == ''
filter:
  - name: wrong-tier
    reject: "!suits(node)"
    code: UnschedulableAndUnresolvable
events:
  - resource: Node
    actions: [Add, UpdateNodeLabel]
    queue: suits(new) && (old == null || !suits(old))
