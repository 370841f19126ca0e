# Models pkg/scheduler/framework/plugins/interpodaffinity/filtering.go (PreFilter and Filter) and
# plugin.go (EventsToRegister and the hints). Preferred terms only affect scores, so they are not
# modelled.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: InterPodAffinity
description: Enforces required pod affinity, and required anti-affinity in both directions.
functions:
  # `wants` and `avoids` are a pod's required affinity terms and anti-affinity terms. Below, `t` is
  # a term, `p` is a pod, and `n` and `m` are nodes.
  wants(p): p.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution
  avoids(p): p.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution
  # `keyed` says whether a node has the term's topology key, and `domain` is the value of that
  # label. `near` lists the nodes in the same topology domain as `n`.
  keyed(t, n): t.topologyKey in n.metadata.labels
  domain(t, n): n.metadata.labels[t.topologyKey]
  sharing(key, n): >
    nodes.filter(m, key in m.metadata.labels && key in n.metadata.labels &&
                    m.metadata.labels[key] == n.metadata.labels[key])
  near(t, n): sharing(t.topologyKey, n)

  # These functions model AffinityTerm.Matches. A term covers a namespace that it lists, or whose
  # labels match its namespaceSelector. A term with neither field covers the namespace of its owner.
  # `asUnlabelled` matches the selector against no labels, which is what upstream does wherever it
  # does not look up the namespace.
  byName(t, owner, p): >
    has(t.namespaces) || has(t.namespaceSelector) ? p.metadata.namespace in t.namespaces
                                                  : p.metadata.namespace == owner.metadata.namespace
  byLabels(t, p): selects(t.namespaceSelector, namespaces.named(p.metadata.namespace).metadata.labels)
  asUnlabelled(t): selects(t.namespaceSelector, {})
  picks(t, p): selects(t.labelSelector, p.metadata.labels)
  # `mine` says whether a term of the pod being scheduled matches `p`. `theirs` says whether a term
  # of another pod, `owner`, matches the pod being scheduled.
  mine(t, p): picks(t, p) && (byName(t, pod, p) || byLabels(t, p))
  theirs(t, owner): picks(t, pod) && (byName(t, owner, pod) || byLabels(t, pod))
  # A peer is a pod that matches all affinity terms of the pod being scheduled
  # (podMatchesAllAffinityTerms).
  peer(p): wants(pod).all(t, mine(t, p))
  # These three replace the counts that PreFilter computes (getIncomingAffinityAntiAffinityCounts
  # and getExistingAntiAffinityCounts). They are functions because results of functions are cached,
  # so the pods of a large cluster are scanned only once.
  hostsPeer(m): podsOn(m).exists(p, peer(p))
  hostsAvoided(t, m): podsOn(m).exists(p, mine(t, p))
  hostsRepeller(m): podsOn(m).exists(p, avoids(p).exists(t, theirs(t, p)))
  # A pod that matches its own affinity terms needs no peer while the cluster has none. Otherwise
  # the first pod of a group could never be scheduled (satisfiesSelfAffinityCheck).
  firstOfGroup(): peer(pod) && !nodes.exists(m, wants(pod).exists(t, keyed(t, m)) && hostsPeer(m))

  # The remaining functions are parts of the hints. Several only call another function, or are
  # constant, so that an entry of `defects` can replace that one part.
  hintMatches(t, p): mine(t, p)
  hintPeer(p): size(wants(pod)) > 0 && wants(pod).all(t, hintMatches(t, p))
  hintAvoided(p): avoids(pod).exists(t, hintMatches(t, p))
  stopsBeingAvoided(before, after): avoids(pod).exists(t, hintMatches(t, before) && !hintMatches(t, after))
  hintTheirs(t, owner): theirs(t, owner)
  hintRepels(p): avoids(p).exists(t, hintTheirs(t, p))
  # True if an anti-affinity term of `p` matches the pod being scheduled.
  repels(p): hintRepels(p)
  # True if `p` is a peer of a pod that matches its own terms. When the last such peer goes away,
  # `firstOfGroup` becomes true, so the pod must be requeued.
  anchors(p): hintPeer(p) && hintPeer(pod)
  ownLabelsMatter(): "true"
  occupies(p): holdsRoom(p)
  # A pod without affinity terms can use a node that has none of the topology keys.
  needsNoKey(): size(wants(pod)) == 0
  mayHost(n): wants(pod).exists(t, keyed(t, n)) || size(avoids(pod)) > 0
  # True if a node enters a domain of an affinity term, or leaves a domain of an anti-affinity term
  # (checked in isSchedulableAfterNodeChange).
  domainChanged(before, after): >
    wants(pod).exists(t, keyed(t, after) && (!keyed(t, before) || domain(t, before) != domain(t, after))) ||
    avoids(pod).exists(t, keyed(t, before) && (!keyed(t, after) || domain(t, before) != domain(t, after)))

preFilter:
  # PreFilter returns Skip if the pod has no terms and no assigned pod's anti-affinity matches it.
  - name: skip
    skip: >
      size(wants(pod) + avoids(pod)) == 0 &&
      !nodes.exists(m, podsOn(m).exists(p, avoids(p).exists(t, keyed(t, m) && theirs(t, p))))

filter:
  # The first two rules model nodeTopologyMatchesAffinity (satisfyPodAffinity in 1.36). Evicting
  # pods cannot supply a peer, so the rejection is unresolvable.
  - name: affinity-key-missing
    reject: wants(pod).exists(t, !keyed(t, node))
    code: UnschedulableAndUnresolvable
  - name: affinity
    reject: wants(pod).exists(t, !near(t, node).exists(m, hostsPeer(m))) && !firstOfGroup()
    code: UnschedulableAndUnresolvable
  # satisfyPodAntiAffinity rejects a node whose domain has a pod that this pod's anti-affinity
  # matches.
  - name: anti-affinity
    reject: avoids(pod).exists(t, near(t, node).exists(m, hostsAvoided(t, m)))
    code: Unschedulable
  # satisfyExistingPodsAntiAffinity rejects a node whose domain has a pod whose anti-affinity
  # matches this pod.
  - name: existing-anti-affinity
    reject: >
      nodes.exists(host, hostsRepeller(host) && podsOn(host).exists(p, avoids(p).exists(t,
        theirs(t, p) && near(t, node).exists(m, m.metadata.name == p.spec.nodeName))))
    code: Unschedulable

events:
  # This hint models isSchedulableAfterAssignedPodChange and isSchedulableAfterTargetPodUpdateLabel,
  # which in 1.36 are one function, isSchedulableAfterPodChange. Its four cases are an added pod, a
  # deleted pod, an update of the pod itself, and an update of another pod.
  - name: pods
    resource: Pod
    actions: [Add, Delete, UpdatePodLabel]
    queue: >
      old == null ? occupies(new) && hintPeer(new) :
      new == null ? occupies(old) && (hintAvoided(old) || repels(old) || anchors(old)) :
      isSelf(new) ? ownLabelsMatter() :
      occupies(old) && occupies(new) && (
        !hintPeer(old) && hintPeer(new) || anchors(old) && !hintPeer(new) || stopsBeingAvoided(old, new))
  # The next two hints model isSchedulableAfterNodeChange, for an added node and for a relabelled
  # node.
  - resource: Node
    actions: [Add]
    queue: mayHost(new) || needsNoKey()
  - name: labels
    resource: Node
    actions: [UpdateNodeLabel]
    queue: domainChanged(old, new)
  # Upstream lacks the last three registrations, which are proposed fixes. The first has no hint,
  # because the terms of assigned pods can name any topology key, and a hint cannot see those pods.
  - {name: anyLabel, resource: Node, actions: [UpdateNodeLabel]}
  - {name: nodeGone, resource: Node, actions: [Delete]}
  - {name: namespaces, resource: Namespace, actions: [Add, Update]}

history:
  # PreFilter does not return Skip in these releases.
  - {releases: ..1.26, without: [skip]}
  # These releases have no QueueingHintFn for this plugin, and register for every pod event.
  - releases: ..1.30
    unhinted: true
    events: {pods: [All]}
  # This release also registers for taint updates.
  - releases: "1.31"
    events: {labels: [UpdateNodeLabel, UpdateNodeTaint]}

defects:
  # The hint requeues the pod only if the other pod stops matching all anti-affinity terms, although
  # leaving one term can be enough. B13 comes later, so its definition applies if both defects are
  # on.
  N42:
    functions:
      stopsBeingAvoided(before, after): hintAvoided(before) && !hintAvoided(after)
  # The hint ignores the anti-affinity terms of a deleted pod.
  B12:
    functions:
      repels(p): "false"
  # The hint requires a match on all anti-affinity terms, although Filter rejects a node for any
  # one.
  B13:
    functions:
      hintAvoided(p): size(avoids(pod)) > 0 && avoids(pod).all(t, hintMatches(t, p))
      stopsBeingAvoided(before, after): hintAvoided(before) && !hintAvoided(after)
      hintRepels(p): size(avoids(p)) > 0 && avoids(p).all(t, hintTheirs(t, p))
  # The hint ignores a change to the pod's own labels, which other pods' terms may match.
  B14:
    functions:
      ownLabelsMatter(): "false"
  # The hint misses that the last peer is gone, which makes the pod the first of its group.
  B15:
    functions:
      anchors(p): "false"
  # The hint matches namespaceSelector against no labels instead of the namespace's labels.
  B16:
    functions:
      hintMatches(t, p): picks(t, p) && (byName(t, pod, p) || asUnlabelled(t))
      hintTheirs(t, owner): picks(t, pod) && (byName(t, owner, pod) || asUnlabelled(t))
  # The hint counts only assigned pods, and ignores nominated pods.
  B46b:
    functions:
      occupies(p): placed(p)
  # A term of the pod also covers a namespace if its namespaceSelector matches an empty set of labels,
  # since PreFilter resolves the selector on a copy of the term.
  B70:
    functions:
      mine(t, p): picks(t, p) && (byName(t, pod, p) || byLabels(t, p) || asUnlabelled(t))
  # The hint skips a new node for a pod that has no terms, although another pod's anti-affinity may
  # be what rejected it.
  N13:
    functions:
      needsNoKey(): "false"
  # A node label change requeues the pod only if `domainChanged` holds for the pod's own terms.
  N14:
    events: {anyLabel: []}
  # The plugin does not register for node deletions, although the pods of a deleted node stop
  # counting.
  N15:
    events: {nodeGone: []}
  # The plugin does not register for Namespace events, for which the scheduler has no handler.
  N22:
    events: {namespaces: []}
  # The hint requeues the pod for any label change on a node that has one of the topology keys.
  N31:
    functions:
      mayHost(n): (wants(pod) + avoids(pod)).exists(t, keyed(t, n))
      domainChanged(before, after): mayHost(after)
