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
      wanted().exists(r,
        request(pod, r) + sum(podsOn(node).map(p, request(p, r))) > allocatable(node, r))
    code: Unschedulable
events:
  - resource: Pod
    actions: [Delete]
    queue: holdsRoom(old)
  - resource: Pod
    actions: [UpdatePodScaleDown]
    queue: isSelf(new) || occupies(new) && requested().exists(r, request(new, r) < request(old, r))
  - resource: Node
    actions: [Add, UpdateNodeAllocatable]
    queue: >
      !tooBig(new, hintResources()) && allocatable(new, 'pods') >= 1 &&
      (old == null || (hintResources() + ['pods']).exists(r, allocatable(new, r) > allocatable(old, r)))
defects:
  N02:
    functions:
      hintResources(): requested()
  B46b:
    functions:
      occupies(p): placed(p)
