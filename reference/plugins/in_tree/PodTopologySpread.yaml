# Models pkg/scheduler/framework/plugins/podtopologyspread/filtering.go (PreFilter and Filter),
# plugin.go (EventsToRegister and the hints) and common.go. ScheduleAnyway constraints only affect
# scores, so they are not modelled.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: PodTopologySpread
description: Enforces the topology spread constraints whose whenUnsatisfiable is DoNotSchedule.
args:
  defaultingType: System|List
  defaultConstraints: "[]SpreadConstraint"
# These two checks are from ValidatePodTopologySpreadArgs in pkg/scheduler/apis/config/validation.
invalidArgs:
  defaultConstraints need defaultingType List: >
    has(args.defaultConstraints) && args.defaultingType != 'List'
  a default constraint cannot have a labelSelector: >
    args.defaultConstraints.exists(c, has(c.labelSelector))
functions:
  # Below, `c` is a constraint, `p` is a pod and `n` is a node. `strict` keeps the constraints that
  # Filter enforces (filterTopologySpreadConstraints).
  strict(constraints): constraints.filter(c, c.whenUnsatisfiable == 'DoNotSchedule')

  # These functions model buildDefaultConstraints and helper.DefaultSelector. A pod without
  # constraints inherits the profile's defaultConstraints, which count the pods that its Services
  # and its controller select. For any other pod `inherited` is empty, so the plugin reads no
  # Service or controller, and `check` derives no change to one.
  inherited(): strict(args.defaultConstraints).filter(c, !has(pod.spec.topologySpreadConstraints))
  controllers(apiVersion, kind): >
    pod.metadata.ownerReferences.filter(o,
      size(inherited()) > 0 && o.controller && o.apiVersion == apiVersion && o.kind == kind)
  serviceSets(): >
    inherited().map(c, services.filter(s, s.metadata.namespace == pod.metadata.namespace &&
                                          hasLabels(s.spec.selector, pod.metadata.labels)))
               .flatten().map(s, s.spec.selector)
  controllerSets(): >
    controllers('v1', 'ReplicationController')
      .map(o, replicationControllers.named(pod.metadata.namespace, o.name).spec.selector)
  selectors(): >
    (controllers('apps/v1', 'ReplicaSet')
       .map(o, replicaSets.named(pod.metadata.namespace, o.name).spec.selector) +
     controllers('apps/v1', 'StatefulSet')
       .map(o, statefulSets.named(pod.metadata.namespace, o.name).spec.selector))
      .filter(s, !blankSelector(s))
  # The default constraints apply only if the combined selector is not empty.
  byDefault(): size(selectors()) > 0 || (serviceSets() + controllerSets()).exists(set, size(set) > 0)
  # If a ReplicationController and a Service select on the same key, the controller's value applies.
  picksByDefault(labels): >
    serviceSets().all(set, set.all(k, k in labels && labels[k] == set[k] ||
                                      controllerSets().exists(own, k in own))) &&
    controllerSets().all(set, hasLabels(set, labels)) && selectors().all(s, selects(s, labels))
  # These are the constraints that apply to the pod (getConstraints).
  hard(): strict(pod.spec.topologySpreadConstraints) + inherited().filter(c, byDefault())

  # `picks` says whether a constraint's selector matches a pod. matchLabelKeys adds the scheduled
  # pod's own values for those keys to the selector (mergeLabelSetWithSelector).
  ownKeys(c): c.matchLabelKeys.filter(k, k in pod.metadata.labels)
  picks(c, p): >
    byDefault() ? picksByDefault(p.metadata.labels)
                : selects(c.labelSelector, p.metadata.labels) &&
                  ownKeys(c).all(k, k in p.metadata.labels && p.metadata.labels[k] == pod.metadata.labels[k])
  # These functions model countPodsMatchSelector. A matching pod counts if it is in the same
  # namespace and is not terminating. `blank` exists so that B71 can replace it.
  blankSelector(s): "!has(s.matchLabels) && !has(s.matchExpressions)"
  blank(c): "false"
  related(c, p): p.metadata.namespace == pod.metadata.namespace && picks(c, p)
  counts(c, p): related(c, p) && !blank(c) && !terminating(p)

  # These functions model calPreFilterState. The `members` of a constraint are the nodes that have
  # all topology keys (nodeLabelsMatchSpreadConstraints) and pass its nodeAffinityPolicy and
  # nodeTaintsPolicy (matchNodeInclusionPolicies).
  hasKeys(n): hard().all(c, c.topologyKey in n.metadata.labels)
  domain(c, n): n.metadata.labels[c.topologyKey]
  admits(c, n): c.nodeAffinityPolicy == 'Ignore' || selectsNode(pod, n)
  honoursTaints(): hard().filter(c, c.nodeTaintsPolicy == 'Honor')
  # The filter over a list of one makes this true, without reading the node's taints, unless the
  # policy is Honor.
  tolerated(c, n): "[c].filter(d, d.nodeTaintsPolicy == 'Honor').all(d, toleratesNode(pod, n))"
  members(c): nodes.filter(n, hasKeys(n) && admits(c, n) && tolerated(c, n))
  # `load` is the number of counted pods in one topology domain. `weighs` and `drift` exist so that
  # N12 can change that number during a preemption dry run.
  weighs(c, p): counts(c, p)
  drift(c, n): "0"
  load(c, value): >
    sum(members(c).filter(n, domain(c, n) == value)
                  .map(n, size(podsOn(n).filter(p, weighs(c, p))) + drift(c, n)))
  # This is the load of the emptiest domain, or 0 if there are fewer domains than minDomains
  # (minMatchNum).
  lowest(c): >
    size(members(c).map(n, domain(c, n)).distinct()) < c.minDomains
      ? 0 : min(members(c).map(n, load(c, domain(c, n))))

  # The remaining functions are parts of the hints. `involved` models involvedInTopologySpreading.
  occupies(p): holdsRoom(p)
  involved(p): isSelf(p) || occupies(p) && p.metadata.namespace == pod.metadata.namespace
  startsTerminating(before, after): >
    occupies(before) && terminating(after) && hard().exists(c, counts(c, before))
  # True if a change to the pod's own labels may change its selector, through the default
  # constraints or through matchLabelKeys.
  selectorMoved(before, after): >
    before.metadata.labels != after.metadata.labels && size(inherited()) > 0 ||
    hard().exists(c, c.matchLabelKeys.exists(k,
      before.metadata.labels[k] != after.metadata.labels[k] ||
      (k in before.metadata.labels) != (k in after.metadata.labels)))
  changesOwner(before, after): >
    isSelf(after) && size(inherited()) > 0 &&
    before.metadata.ownerReferences != after.metadata.ownerReferences
  admissionChanged(before, after): hard().exists(c, admits(c, before) != admits(c, after))
  taintsMatter(): size(honoursTaints()) > 0
  # This hint models isSchedulableAfterAssignedPodChange and isSchedulableAfterTargetPodChange,
  # which in 1.36 are one function, isSchedulableAfterPodChange. Its three cases are an added pod, a
  # deleted pod and an updated pod.
  podMatters(before, after): >
    before == null ? involved(after) && hard().exists(c, picks(c, after)) :
    after == null ? involved(before) && hard().exists(c, picks(c, before)) :
    involved(before) && involved(after) && (
      hard().exists(c, picks(c, before) != picks(c, after)) ||
      isSelf(after) && (selectorMoved(before, after) ||
                        size(honoursTaints()) > 0 && before.spec.tolerations != after.spec.tolerations))
  # This hint models isSchedulableAfterNodeChange, for an added, a deleted and an updated node. The
  # comparison of domains is checkTopologyKeyLabelsChanged.
  nodeMatters(before, after): >
    before == null ? hasKeys(after) : after == null ? hasKeys(before) :
    hasKeys(before) != hasKeys(after) ||
    hasKeys(after) && (hard().exists(c, domain(c, before) != domain(c, after)) ||
                       admissionChanged(before, after) ||
                       taintsMatter() && before.spec.taints != after.spec.taints)

preFilter:
  # PreFilter returns Skip if no constraint applies to the pod.
  - name: skip
    skip: size(hard()) == 0

filter:
  # These rules model Filter. The skew is the load of the node's domain, plus one if the pod matches
  # its own selector, minus the load of the emptiest domain.
  - each: c
    of: hard()
    rules:
      - name: key-missing
        reject: "!(c.topologyKey in node.metadata.labels)"
        code: UnschedulableAndUnresolvable
      - name: skew
        reject: "load(c, domain(c, node)) + (picks(c, pod) ? 1 : 0) - lowest(c) > c.maxSkew"
        code: Unschedulable

events:
  # Upstream's EventsToRegister has the registrations that use `podMatters` and `nodeMatters`. The
  # others are proposed fixes for N07, N41 and N10.
  - {name: pods, resource: Pod, actions: [Add, Delete, UpdatePodLabel], queue: "podMatters(old, new)"}
  - {name: tolerations, resource: Pod, actions: [UpdatePodToleration], queue: "podMatters(old, new)"}
  - {name: terminations, resource: Pod, actions: [Update], queue: "startsTerminating(old, new)"}
  - {name: owners, resource: Pod, actions: [Update], queue: "changesOwner(old, new)"}
  - {resource: Node, actions: [Add, Delete, UpdateNodeLabel], queue: "nodeMatters(old, new)"}
  - {name: taints, resource: Node, actions: [UpdateNodeTaint], queue: "nodeMatters(old, new)"}
  - {name: services, resource: Service, actions: [All]}
  - {name: controllers, resource: ReplicationController, actions: [All]}
  - {name: replicaSets, resource: ReplicaSet, actions: [All]}
  - {name: statefulSets, resource: StatefulSet, actions: [All]}

history:
  # In these releases, the load of a domain includes the pods on all its nodes, even on nodes that
  # are not `members`.
  - releases: ..1.23
    functions:
      load(c, value): >
        members(c).exists(n, domain(c, n) == value)
          ? sum(nodes.filter(n, domain(c, n) == value)
                     .map(n, size(podsOn(n).filter(p, weighs(c, p))) + drift(c, n))) : 0
  # PreFilter does not return Skip in these releases.
  - {releases: ..1.27, without: [skip]}
  # These releases have no QueueingHintFn for this plugin.
  - {releases: ..1.29, unhinted: true}
  # In the releases of the next two entries, any update of the pod itself requeues it, so these
  # registrations are not needed.
  - releases: 1.31.. hints off
    events: {tolerations: []}
  - releases: ..1.30, 1.31.. hints off
    events: {owners: []}
  # From 1.37, the registration is for TargetPod, which is the pod itself.
  - releases: 1.37..
    resources: {tolerations: TargetPod}

defects:
  # The plugin misses that a counted pod starts terminating, and so stops counting.
  N07:
    events: {terminations: []}
  # The node hint misses that a node starts or stops matching the pod's node affinity.
  N08:
    functions:
      admissionChanged(before, after): "false"
  # The pod hint misses that a change to the pod's own labels changes its selector.
  N09:
    functions:
      selectorMoved(before, after): "false"
  # The plugin does not register for the Services and controllers that define the default selector.
  N10:
    events: {services: [], controllers: [], replicaSets: [], statefulSets: []}
  # The node hint requeues the pod for a taint change even if no constraint honours taints.
  N11:
    functions:
      taintsMatter(): "true"
  # AddPod and RemovePod (updateWithPod) adjust the load for every matching pod, even for one that
  # PreFilter does not count, such as a terminating pod.
  N12:
    functions:
      weighs(c, p): >
        counts(c, p) || related(c, p) && addedPods.exists(q, q.metadata.uid == p.metadata.uid)
      drift(c, n): >
        -size(removedPods.filter(p, p.spec.nodeName == n.metadata.name && related(c, p) && !counts(c, p)))
  # The hint counts only assigned pods, and ignores nominated pods.
  B46b:
    functions:
      occupies(p): placed(p)
  # The plugin does not register for taint updates, so it misses a new node whose Add event preCheck
  # withheld because of a taint.
  B01:
    events: {taints: []}
  # The plugin does not register for a change to the pod's tolerations, which matter under
  # nodeTaintsPolicy Honor.
  B05:
    events: {tolerations: []}
  # An empty selector counts no pod, although it selects every pod of the namespace.
  B71:
    functions:
      blank(c): "!byDefault() && blankSelector(c.labelSelector) && size(ownKeys(c)) == 0"
  # The node hint looks only at the new node, so it misses a node that loses a topology key.
  N30:
    functions:
      nodeMatters(before, after): "after != null ? hasKeys(after) : hasKeys(before)"
  # The pod hint ignores an update of the pod itself.
  N33:
    functions:
      involved(p): occupies(p) && p.metadata.namespace == pod.metadata.namespace
  # The plugin misses a change of the pod's controller, which changes its default selector.
  N41:
    events: {owners: []}
