# Models pkg/scheduler/framework/plugins/tainttoleration/taint_toleration.go. PreferNoSchedule
# taints only affect scores, so they are not modelled. The matching itself (`toleratesNode`) is in
# ../library.yaml.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: TaintToleration
description: Keeps pods off nodes whose taints they do not tolerate.

filter:
  # This rule models Filter.
  - name: untolerated
    reject: "!toleratesNode(pod, node)"
    code: UnschedulableAndUnresolvable

events:
  # isSchedulableAfterNodeChange requeues the pod if it tolerates the node, and the node is new or
  # was not tolerated before.
  - name: nodes
    resource: Node
    actions: [Add, UpdateNodeTaint]
    queue: toleratesNode(pod, new) && (old == null || !toleratesNode(pod, old))
  # isSchedulableAfterTargetPodTolerationChange requeues the pod whenever its own tolerations
  # change.
  - name: tolerations
    resource: Pod
    actions: [UpdatePodToleration]
    queue: isSelf(new)

history:
  # These releases have no QueueingHintFn for this plugin.
  - {releases: ..1.30, unhinted: true}
  # These releases register for every node update.
  - releases: ..1.31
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
  # preCheck can withhold a node's Add event, and the plugin does not register for all the updates
  # that let the node pass preCheck later.
  S06:
    events: {nodes: [Add, UpdateNodeTaint]}
