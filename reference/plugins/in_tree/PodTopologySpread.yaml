apiVersion: schedcheck/v1
kind: Plugin
name: PodTopologySpread
description: Enforces the topology spread constraints that say DoNotSchedule.
args:
  defaultingType: System|List
  defaultConstraints: "[]SpreadConstraint"
invalidArgs:
  defaultConstraints need defaultingType List: >
    has(args.defaultConstraints) && args.defaultingType != 'List'
  a default constraint cannot have a labelSelector: >
    args.defaultConstraints.exists(c, has(c.labelSelector))
functions:
  strict(constraints): constraints.filter(c, c.whenUnsatisfiable == 'DoNotSchedule')

  # A pod with no constraints gets the profile's, which select what its Services and its
  # controller select. `inherited` is empty for any other pod, so those kinds go unread.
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
  byDefault(): size(selectors()) > 0 || (serviceSets() + controllerSets()).exists(set, size(set) > 0)
  # Where a ReplicationController and a Service name one key, the controller's value stands.
  picksByDefault(labels): >
    serviceSets().all(set, set.all(k, k in labels && labels[k] == set[k] ||
                                      controllerSets().exists(own, k in own))) &&
    controllerSets().all(set, hasLabels(set, labels)) && selectors().all(s, selects(s, labels))
  hard(): strict(pod.spec.topologySpreadConstraints) + inherited().filter(c, byDefault())

  ownKeys(c): c.matchLabelKeys.filter(k, k in pod.metadata.labels)
  picks(c, p): >
    byDefault() ? picksByDefault(p.metadata.labels)
                : selects(c.labelSelector, p.metadata.labels) &&
                  ownKeys(c).all(k, k in p.metadata.labels && p.metadata.labels[k] == pod.metadata.labels[k])
  blankSelector(s): "!has(s.matchLabels) && !has(s.matchExpressions)"
  blank(c): "!byDefault() && blankSelector(c.labelSelector) && size(ownKeys(c)) == 0"
  related(c, p): p.metadata.namespace == pod.metadata.namespace && picks(c, p)
  counts(c, p): related(c, p) && !blank(c) && !terminating(p)

  hasKeys(n): hard().all(c, c.topologyKey in n.metadata.labels)
  domain(c, n): n.metadata.labels[c.topologyKey]
  admits(c, n): c.nodeAffinityPolicy == 'Ignore' || selectsNode(pod, n)
  honoursTaints(): hard().filter(c, c.nodeTaintsPolicy == 'Honor')
  tolerated(c, n): "[c].filter(d, d.nodeTaintsPolicy == 'Honor').all(d, toleratesNode(pod, n))"
  members(c): nodes.filter(n, hasKeys(n) && admits(c, n) && tolerated(c, n))
  weighs(c, p): counts(c, p)
  drift(c, n): "0"
  load(c, value): >
    sum(members(c).filter(n, domain(c, n) == value)
                  .map(n, size(podsOn(n).filter(p, weighs(c, p))) + drift(c, n)))
  lowest(c): >
    size(members(c).map(n, domain(c, n)).distinct()) < c.minDomains
      ? 0 : min(members(c).map(n, load(c, domain(c, n))))

  occupies(p): holdsRoom(p)
  involved(p): isSelf(p) || occupies(p) && p.metadata.namespace == pod.metadata.namespace
  startsTerminating(before, after): >
    occupies(before) && terminating(after) && hard().exists(c, counts(c, before))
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
  podMatters(before, after): >
    before == null ? involved(after) && hard().exists(c, picks(c, after)) :
    after == null ? involved(before) && hard().exists(c, picks(c, before)) :
    involved(before) && involved(after) && (
      hard().exists(c, picks(c, before) != picks(c, after)) ||
      isSelf(after) && (selectorMoved(before, after) ||
                        size(honoursTaints()) > 0 && before.spec.tolerations != after.spec.tolerations))
  nodeMatters(before, after): >
    before == null ? hasKeys(after) : after == null ? hasKeys(before) :
    hasKeys(before) != hasKeys(after) ||
    hasKeys(after) && (hard().exists(c, domain(c, before) != domain(c, after)) ||
                       admissionChanged(before, after) ||
                       taintsMatter() && before.spec.taints != after.spec.taints)
preFilter:
  - name: skip
    skip: size(hard()) == 0
filter:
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
  # A domain's count takes in all its nodes, also those that are no members.
  - releases: ..1.23
    functions:
      load(c, value): >
        members(c).exists(n, domain(c, n) == value)
          ? sum(nodes.filter(n, domain(c, n) == value)
                     .map(n, size(podsOn(n).filter(p, weighs(c, p))) + drift(c, n))) : 0
  - releases: ..1.26
    functions:
      blank(c): "false"
  - {releases: ..1.27, without: [skip]}
  - {releases: ..1.29, unhinted: true}
  - releases: 1.31.. hints off
    events: {tolerations: []}
  - releases: ..1.30, 1.31.. hints off
    events: {owners: []}
  - releases: 1.37..
    resources: {tolerations: TargetPod}
defects:
  N07:
    events: {terminations: []}
  N08:
    functions:
      admissionChanged(before, after): "false"
  N09:
    functions:
      selectorMoved(before, after): "false"
  N10:
    events: {services: [], controllers: [], replicaSets: [], statefulSets: []}
  N11:
    functions:
      taintsMatter(): "true"
  N12:
    functions:
      weighs(c, p): >
        counts(c, p) || related(c, p) && addedPods.exists(q, q.metadata.uid == p.metadata.uid)
      drift(c, n): >
        -size(removedPods.filter(p, p.spec.nodeName == n.metadata.name && related(c, p) && !counts(c, p)))
  B46b:
    functions:
      occupies(p): placed(p)
  B01:
    events: {taints: []}
  B05:
    events: {tolerations: []}
  N30:
    functions:
      nodeMatters(before, after): "after != null ? hasKeys(after) : hasKeys(before)"
  N33:
    functions:
      involved(p): occupies(p) && p.metadata.namespace == pod.metadata.namespace
  N41:
    events: {owners: []}
