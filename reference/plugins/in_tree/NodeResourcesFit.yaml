apiVersion: schedcheck/v1
kind: Plugin
name: NodeResourcesFit
description: Keeps a node's requests within what it can allocate.
args:
  ignoredResources: "[]string"
  ignoredResourceGroups: "[]string"
functions:
  native(r): r.contains('kubernetes.io/') || !r.contains('/')
  known(r): >
    r in ['cpu', 'memory', 'ephemeral-storage'] || r.contains('/') ||
    r.startsWith('hugepages-') || r.startsWith('attachable-volumes-')
  ignored(r): >
    !native(r) && (r in args.ignoredResources ||
                   args.ignoredResourceGroups.exists(group, r.startsWith(group + '/')))
  requested(): requests(pod).filter(r, known(r) && request(pod, r) > 0)
  wanted(): requested().filter(r, !ignored(r))
  tooBig(n, resources): resources.exists(r, request(pod, r) > allocatable(n, r))
  hintResources(): wanted()
  compared(): wanted()
  grew(before, after): (hintResources() + ['pods']).exists(r, allocatable(after, r) > allocatable(before, r))
  occupies(p): holdsRoom(p)
preFilter: []
filter:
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
  - resource: Pod
    actions: [Delete]
    queue: holdsRoom(old)
  - resource: Pod
    actions: [UpdatePodScaleDown]
    queue: isSelf(new) || occupies(new) && requested().exists(r, request(new, r) < request(old, r))
  - name: nodes
    resource: Node
    actions: [Add, UpdateNodeAllocatable]
    queue: >
      !tooBig(new, hintResources()) && allocatable(new, 'pods') >= 1 &&
      (old == null || grew(old, new))
history:
  # A request of zero counts too, so a node that is overcommitted in anything rejects the pod.
  - releases: ..1.27
    functions:
      scalars(): requests(pod).filter(r, known(r) && !(r in ['cpu', 'memory', 'ephemeral-storage']))
      basics(): "['cpu', 'memory', 'ephemeral-storage'].filter(r, size(requested() + scalars()) > 0)"
      compared(): basics() + wanted()
  - releases: ..1.25
    functions:
      compared(): basics() + scalars().filter(r, !ignored(r))
  - {releases: ..1.29, unhinted: true}
  - releases: ..1.31
    events: {nodes: [Add, Update]}
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint, UpdateNodeAllocatable]}
  - {releases: ..1.33, without: [larger-than-node]}
defects:
  N02:
    functions:
      hintResources(): requested()
  B46b:
    functions:
      occupies(p): placed(p)
  S06:
    events: {nodes: [Add, UpdateNodeAllocatable]}
  N30:
    functions:
      grew(before, after): "true"
