# Models pkg/scheduler/framework/plugins/nodename/node_name.go. A pod that has spec.nodeName is
# already assigned and never enters the queue, so this plugin never rejects a pod in the model.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: NodeName
description: Keeps a pod that has spec.nodeName off every other node.

filter:
  # This rule models Filter, which calls Fits.
  - name: other-node
    reject: placed(pod) && pod.spec.nodeName != node.metadata.name
    code: UnschedulableAndUnresolvable

events:
  # EventsToRegister lists this event without a hint, so every new node requeues the pod.
  - name: nodes
    resource: Node
    actions: [Add]

history:
  # These releases register for every node update.
  - releases: ..1.31
    events: {nodes: [Add, Update]}
  # Without hints, preCheck can withhold a node's Add event, so the plugin also registers for the
  # label and taint updates that let the node pass preCheck later.
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint]}

defects:
  # preCheck can withhold a node's Add event, and the plugin does not register for all the updates
  # that let the node pass preCheck later.
  S06:
    events: {nodes: [Add]}
