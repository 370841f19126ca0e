# Models pkg/scheduler/framework/plugins/noderesources/fit.go. Scoring and the extended resources
# that DRA provides are not modelled.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: NodeResourcesFit
description: Keeps the requests of a node's pods within its allocatable resources.
args:
  ignoredResources: "[]string"
  ignoredResourceGroups: "[]string"
functions:
  # Below, `r` is the name of a resource. `known` is true for the names that the scheduler tracks
  # (Resource.Add). `ignored` is true for the extended resources that fitsRequest skips because of
  # the plugin's arguments.
  native(r): r.contains('kubernetes.io/') || !r.contains('/')
  known(r): >
    r in ['cpu', 'memory', 'ephemeral-storage'] || r.contains('/') ||
    r.startsWith('hugepages-') || r.startsWith('attachable-volumes-')
  ignored(r): >
    !native(r) && (r in args.ignoredResources ||
                   args.ignoredResourceGroups.exists(group, r.startsWith(group + '/')))
  # `requested` lists the resources that the pod requests (computePodResourceRequest), and `wanted`
  # those among them that are not ignored.
  requested(): requests(pod).filter(r, known(r) && request(pod, r) > 0)
  wanted(): requested().filter(r, !ignored(r))
  # True if the pod would not fit on the node even if the node were empty.
  tooBig(n, resources): resources.exists(r, request(pod, r) > allocatable(n, r))
  # The node hint looks at `hintResources`, and Filter compares the sums of `compared`. They have
  # names of their own so that `history` and `defects` can replace them.
  hintResources(): wanted()
  compared(): wanted()
  # This function models haveAnyRequestedResourcesIncreased.
  grew(before, after): (hintResources() + ['pods']).exists(r, allocatable(after, r) > allocatable(before, r))
  occupies(p): holdsRoom(p)

# PreFilter only stores the pod's requests, so it has no rules.
preFilter: []

filter:
  # These rules model Filter, which calls fitsRequest. A request that exceeds the node's whole
  # allocatable amount is unresolvable, because no eviction can make room for it.
  - name: larger-than-node
    reject: tooBig(node, wanted())
    code: UnschedulableAndUnresolvable
  - name: no-slot
    reject: size(podsOn(node)) + 1 > allocatable(node, 'pods')
    code: Unschedulable
  - name: insufficient
    reject: >
      compared().exists(r,
        request(pod, r) + sum(podsOn(node).map(p, request(p, r))) > allocatable(node, r))
    code: Unschedulable

events:
  # isSchedulableAfterAssignedPodDelete requeues the pod when any assigned or nominated pod is
  # deleted, because that frees at least a pod slot.
  - resource: Pod
    actions: [Delete]
    queue: holdsRoom(old)
  # This hint models isSchedulableAfterTargetPodScaleDown and
  # isSchedulableAfterAssignedPodScaleDown. It requeues the pod if the pod itself shrinks, or if
  # another pod lowers its request for a resource that this pod needs.
  - resource: Pod
    actions: [UpdatePodScaleDown]
    queue: isSelf(new) || occupies(new) && requested().exists(r, request(new, r) < request(old, r))
  # isSchedulableAfterNodeChange requeues the pod if it would fit on the empty node (isFit), and the
  # node is new or has more of a resource that the pod needs.
  - name: nodes
    resource: Node
    actions: [Add, UpdateNodeAllocatable]
    queue: >
      !tooBig(new, hintResources()) && allocatable(new, 'pods') >= 1 &&
      (old == null || grew(old, new))

history:
  # If the pod requests anything, these releases compare cpu, memory and ephemeral storage even
  # where its request is zero. A node that is overcommitted in one of the three therefore rejects
  # the pod.
  - releases: ..1.27
    functions:
      scalars(): requests(pod).filter(r, known(r) && !(r in ['cpu', 'memory', 'ephemeral-storage']))
      basics(): "['cpu', 'memory', 'ephemeral-storage'].filter(r, size(requested() + scalars()) > 0)"
      compared(): basics() + wanted()
  # These releases also compare any other resource that the pod lists with a request of zero.
  - releases: ..1.25
    functions:
      compared(): basics() + scalars().filter(r, !ignored(r))
  # These releases have no QueueingHintFn for this plugin.
  - {releases: ..1.29, unhinted: true}
  # These releases register for every node update.
  - releases: ..1.31
    events: {nodes: [Add, Update]}
  # Without hints, preCheck can withhold a node's Add event, so the plugin also registers for the
  # label and taint updates that let the node pass preCheck later.
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint, UpdateNodeAllocatable]}
  # In these releases, a pod that is larger than the node is only Unschedulable.
  - {releases: ..1.33, without: [larger-than-node]}

defects:
  # The node hint also checks the ignored resources, so it skips a node that lacks one.
  N02:
    functions:
      hintResources(): requested()
  # The hint counts only assigned pods, and ignores nominated pods.
  B46b:
    functions:
      occupies(p): placed(p)
  # preCheck can withhold a node's Add event, and the plugin does not register for all the updates
  # that let the node pass preCheck later.
  S06:
    events: {nodes: [Add, UpdateNodeAllocatable]}
  # The node hint looks only at the new node, and does not ask whether a resource has grown.
  N30:
    functions:
      grew(before, after): "true"
  # `requests` takes the sum of each container's largest request. That needs no change to this file,
  # and applies to every plugin of the release.
  B73: {}
