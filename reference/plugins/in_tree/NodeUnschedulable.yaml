# Models pkg/scheduler/framework/plugins/nodeunschedulable/node_unschedulable.go.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: NodeUnschedulable
description: Keeps pods off cordoned nodes.
functions:
  # A pod may use a cordoned node if it tolerates the taint that stands for spec.unschedulable.
  toleratesCordon(p): >
    p.spec.tolerations.exists(t, tolerates(t, 'node.kubernetes.io/unschedulable', '', 'NoSchedule'))
  # The node hint calls this for the old node. It is a function so that N30 can replace it.
  wasCordoned(n): n.spec.unschedulable

filter:
  # This rule models Filter.
  - name: cordoned
    reject: node.spec.unschedulable && !toleratesCordon(pod)
    code: UnschedulableAndUnresolvable

events:
  # isSchedulableAfterNodeChange requeues the pod if a node is uncordoned, or is added without a
  # cordon. Uncordoning emits UpdateNodeTaint.
  - name: nodes
    resource: Node
    actions: [Add, UpdateNodeTaint]
    queue: "!new.spec.unschedulable && (old == null || wasCordoned(old))"
  # isSchedulableAfterTargetPodTolerationChange requeues the pod if its own updated tolerations
  # cover the cordon.
  - name: tolerations
    resource: Pod
    actions: [UpdatePodToleration]
    queue: isSelf(new) && toleratesCordon(new)

history:
  # These releases have no QueueingHintFn for this plugin.
  - {releases: ..1.29, unhinted: true}
  # These releases register for every node update.
  - releases: 1.30..1.31
    events: {nodes: [Add, Update]}
  # Without hints, preCheck can withhold a node's Add event, so the plugin also registers for the
  # label and taint updates that let the node pass preCheck later.
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint]}
  # In these releases any update of the pod itself requeues it, so this registration is not needed.
  - releases: ..1.30, 1.31.. hints off
    events: {tolerations: []}
  # From 1.37, the registration is for TargetPod, which is the pod itself.
  - releases: 1.37..
    resources: {tolerations: TargetPod}

defects:
  # The plugin does not register for a change to the pod's tolerations.
  B04:
    events: {tolerations: []}
  # The node hint looks only at the new node, and does not ask whether it was cordoned before.
  N30:
    functions:
      wasCordoned(n): "true"
