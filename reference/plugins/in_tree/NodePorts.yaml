# Models pkg/scheduler/framework/plugins/nodeports/node_ports.go.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: NodePorts
description: Keeps two pods that need the same host port off the same node.
functions:
  # These two model GetHostPorts in pkg/scheduler/util. The ports of regular containers and of
  # sidecars count. Other init containers have ended by the time that the pod runs.
  running(p): p.spec.containers + p.spec.initContainers.filter(c, c.restartPolicy == 'Always')
  hostPorts(p): running(p).map(c, c.ports.filter(x, x.hostPort > 0)).flatten()
  # These two model HostPortInfo.CheckConflict. Two ports conflict if they have the same number and
  # protocol, and their addresses are equal or one is the wildcard address.
  everywhere(x): x.hostIP in ['', '0.0.0.0']
  clashes(p): >
    hostPorts(pod).exists(x, hostPorts(p).exists(y,
      x.hostPort == y.hostPort && x.protocol == y.protocol &&
      (everywhere(x) || everywhere(y) || x.hostIP == y.hostIP)))

preFilter:
  # PreFilter returns Skip for a pod that has no host port.
  - name: skip
    skip: size(hostPorts(pod)) == 0

filter:
  # This rule models Filter, which calls fitsPorts.
  - name: port-in-use
    reject: podsOn(node).exists(p, clashes(p))
    code: Unschedulable

events:
  # isSchedulableAfterAssignedPodDeleted requeues the pod if the deleted pod used one of its ports.
  - resource: Pod
    actions: [Delete]
    queue: holdsRoom(old) && clashes(old)
  # EventsToRegister lists this event without a hint, so every new node requeues the pod.
  - name: nodes
    resource: Node
    actions: [Add]

history:
  # PreFilter does not return Skip in these releases.
  - {releases: ..1.27, without: [skip]}
  # These releases have no QueueingHintFn for this plugin.
  - {releases: ..1.28, unhinted: true}
  # These releases register for every node update.
  - releases: ..1.31
    events: {nodes: [Add, Update]}
  # Without hints, preCheck can withhold a node's Add event, so the plugin also registers for the
  # label and taint updates that let the node pass preCheck later.
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint]}
  # These releases ignore the ports of sidecars.
  - releases: ..1.33
    functions:
      running(p): p.spec.containers

defects:
  # preCheck can withhold a node's Add event, and the plugin does not register for all the updates
  # that let the node pass preCheck later.
  S06:
    events: {nodes: [Add]}
