apiVersion: schedcheck/v1
kind: Plugin
name: NodePorts
description: Keeps two pods that want one host port off the same node.
functions:
  running(p): p.spec.containers + p.spec.initContainers.filter(c, c.restartPolicy == 'Always')
  hostPorts(p): running(p).map(c, c.ports.filter(x, x.hostPort > 0)).flatten()
  everywhere(x): x.hostIP in ['', '0.0.0.0']
  clashes(p): >
    hostPorts(pod).exists(x, hostPorts(p).exists(y,
      x.hostPort == y.hostPort && x.protocol == y.protocol &&
      (everywhere(x) || everywhere(y) || x.hostIP == y.hostIP)))
preFilter:
  - name: skip
    skip: size(hostPorts(pod)) == 0
# Two placed pods on one port hold it until both are gone; 1.34 frees it when the first one goes.
filter:
  - name: port-in-use
    reject: podsOn(node).exists(p, clashes(p))
    code: Unschedulable
events:
  - resource: Pod
    actions: [Delete]
    queue: holdsRoom(old) && clashes(old)
  - name: nodes
    resource: Node
    actions: [Add]
history:
  - {releases: ..1.27, without: [skip]}
  - {releases: ..1.28, unhinted: true}
  - releases: ..1.31
    events: {nodes: [Add, Update]}
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint]}
  - releases: ..1.33
    functions:
      running(p): p.spec.containers
defects:
  S06:
    events: {nodes: [Add]}
