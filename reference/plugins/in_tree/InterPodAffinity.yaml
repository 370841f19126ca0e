apiVersion: schedcheck/v1
kind: Plugin
name: InterPodAffinity
description: Enforces required pod affinity, and required anti-affinity in both directions.
functions:
  wants(p): p.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution
  avoids(p): p.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution
  keyed(t, n): t.topologyKey in n.metadata.labels
  domain(t, n): n.metadata.labels[t.topologyKey]
  sharing(key, n): >
    nodes.filter(m, key in m.metadata.labels && key in n.metadata.labels &&
                    m.metadata.labels[key] == n.metadata.labels[key])
  near(t, n): sharing(t.topologyKey, n)

  # A term covers p's namespace by name, by its labels, or as if it had none.
  byName(t, owner, p): >
    has(t.namespaces) || has(t.namespaceSelector) ? p.metadata.namespace in t.namespaces
                                                  : p.metadata.namespace == owner.metadata.namespace
  byLabels(t, p): selects(t.namespaceSelector, namespaces.named(p.metadata.namespace).metadata.labels)
  asUnlabelled(t): selects(t.namespaceSelector, {})
  picks(t, p): selects(t.labelSelector, p.metadata.labels)
  mine(t, p): picks(t, p) && (byName(t, pod, p) || byLabels(t, p))
  theirs(t, owner): picks(t, pod) && (byName(t, owner, pod) || byLabels(t, pod))
  peer(p): wants(pod).all(t, mine(t, p))
  # A function's answer is remembered, so these go through a large cluster's pods only once.
  hostsPeer(m): podsOn(m).exists(p, peer(p))
  hostsAvoided(t, m): podsOn(m).exists(p, mine(t, p))
  hostsRepeller(m): podsOn(m).exists(p, avoids(p).exists(t, theirs(t, p)))
  firstOfGroup(): peer(pod) && !nodes.exists(m, wants(pod).exists(t, keyed(t, m)) && hostsPeer(m))

  hintMatches(t, p): mine(t, p)
  hintPeer(p): size(wants(pod)) > 0 && wants(pod).all(t, hintMatches(t, p))
  hintAvoided(p): avoids(pod).exists(t, hintMatches(t, p))
  stopsBeingAvoided(before, after): avoids(pod).exists(t, hintMatches(t, before) && !hintMatches(t, after))
  hintTheirs(t, owner): theirs(t, owner)
  hintRepels(p): avoids(p).exists(t, hintTheirs(t, p))
  repels(p): hintRepels(p)
  # Once its last peer is gone, a pod that is its own peer may go anywhere.
  anchors(p): hintPeer(p) && hintPeer(pod)
  ownLabelsMatter(): "true"
  occupies(p): holdsRoom(p)
  needsNoKey(): size(wants(pod)) == 0
  mayHost(n): wants(pod).exists(t, keyed(t, n)) || size(avoids(pod)) > 0
  domainChanged(before, after): >
    wants(pod).exists(t, keyed(t, after) && (!keyed(t, before) || domain(t, before) != domain(t, after))) ||
    avoids(pod).exists(t, keyed(t, before) && (!keyed(t, after) || domain(t, before) != domain(t, after)))
preFilter:
  - name: skip
    skip: >
      size(wants(pod) + avoids(pod)) == 0 &&
      !nodes.exists(m, podsOn(m).exists(p, avoids(p).exists(t, keyed(t, m) && theirs(t, p))))
filter:
  - name: affinity-key-missing
    reject: wants(pod).exists(t, !keyed(t, node))
    code: UnschedulableAndUnresolvable
  - name: affinity
    reject: wants(pod).exists(t, !near(t, node).exists(m, hostsPeer(m))) && !firstOfGroup()
    code: UnschedulableAndUnresolvable
  - name: anti-affinity
    reject: avoids(pod).exists(t, near(t, node).exists(m, hostsAvoided(t, m)))
    code: Unschedulable
  - name: existing-anti-affinity
    reject: >
      nodes.exists(host, hostsRepeller(host) && podsOn(host).exists(p, avoids(p).exists(t,
        theirs(t, p) && near(t, node).exists(m, m.metadata.name == p.spec.nodeName))))
    code: Unschedulable
events:
  - name: pods
    resource: Pod
    actions: [Add, Delete, UpdatePodLabel]
    queue: >
      old == null ? occupies(new) && hintPeer(new) :
      new == null ? occupies(old) && (hintAvoided(old) || repels(old) || anchors(old)) :
      isSelf(new) ? ownLabelsMatter() :
      occupies(old) && occupies(new) && (
        !hintPeer(old) && hintPeer(new) || anchors(old) && !hintPeer(new) || stopsBeingAvoided(old, new))
  - resource: Node
    actions: [Add]
    queue: mayHost(new) || needsNoKey()
  - name: labels
    resource: Node
    actions: [UpdateNodeLabel]
    queue: domainChanged(old, new)
  # The terms of placed pods can name any topology key, and a hint cannot see those pods.
  - {name: anyLabel, resource: Node, actions: [UpdateNodeLabel]}
  - {name: nodeGone, resource: Node, actions: [Delete]}
  - {name: namespaces, resource: Namespace, actions: [Add, Update]}
history:
  - {releases: ..1.26, without: [skip]}
  - releases: ..1.30
    unhinted: true
    events: {pods: [All]}
  - releases: "1.31"
    events: {labels: [UpdateNodeLabel, UpdateNodeTaint]}
  # The pod's own terms also cover a namespace as if it had no labels.
  - releases: 1.34..1.36
    functions:
      mine(t, p): picks(t, p) && (byName(t, pod, p) || byLabels(t, p) || asUnlabelled(t))
defects:
  # B13 takes its place where both are on.
  N42:
    functions:
      stopsBeingAvoided(before, after): hintAvoided(before) && !hintAvoided(after)
  B12:
    functions:
      repels(p): "false"
  B13:
    functions:
      hintAvoided(p): size(avoids(pod)) > 0 && avoids(pod).all(t, hintMatches(t, p))
      stopsBeingAvoided(before, after): hintAvoided(before) && !hintAvoided(after)
      hintRepels(p): size(avoids(p)) > 0 && avoids(p).all(t, hintTheirs(t, p))
  B14:
    functions:
      ownLabelsMatter(): "false"
  B15:
    functions:
      anchors(p): "false"
  B16:
    functions:
      hintMatches(t, p): picks(t, p) && (byName(t, pod, p) || asUnlabelled(t))
      hintTheirs(t, owner): picks(t, pod) && (byName(t, owner, pod) || asUnlabelled(t))
    events: {namespaces: []}
  B46b:
    functions:
      occupies(p): placed(p)
  N13:
    functions:
      needsNoKey(): "false"
  N14:
    events: {anyLabel: []}
  N15:
    events: {nodeGone: []}
  N31:
    functions:
      mayHost(n): (wants(pod) + avoids(pod)).exists(t, keyed(t, n))
      domainChanged(before, after): mayHost(after)
