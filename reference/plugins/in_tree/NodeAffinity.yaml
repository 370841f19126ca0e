apiVersion: schedcheck/v1
kind: Plugin
name: NodeAffinity
description: Enforces nodeSelector, required node affinity and the profile's addedAffinity.
args:
  addedAffinity: NodeAffinity
functions:
  terms(): nodeTerms(pod.spec.affinity.nodeAffinity)
  pins(t): t.matchFields.filter(r, r.operator == 'In')
  pinned(): size(terms()) > 0 && terms().all(t, size(pins(t)) > 0)
  pinnedTo(): >
    terms().map(t, pins(t).map(r, r.values).flatten().filter(name, pins(t).all(r, name in r.values)))
           .flatten()
  conflicting(): size(pinnedTo()) == 0
  suits(n): meetsNodeAffinity(args.addedAffinity, n) && selectsNode(pod, n)
  suitedBefore(n): suits(n)
preFilter:
  - name: skip
    skip: size(terms()) + size(nodeTerms(args.addedAffinity)) == 0 && !has(pod.spec.nodeSelector)
  - name: conflicting-names
    reject: pinned() && conflicting()
    code: UnschedulableAndUnresolvable
  - name: pinned
    when: pinned()
    nodes: pinnedTo()
filter:
  - name: added-affinity
    reject: "!meetsNodeAffinity(args.addedAffinity, node)"
    code: UnschedulableAndUnresolvable
  - name: node-affinity
    reject: "!selectsNode(pod, node)"
    code: UnschedulableAndUnresolvable
events:
  - name: nodes
    resource: Node
    actions: [Add, UpdateNodeLabel]
    queue: suits(new) && (old == null || !suitedBefore(old))
history:
  - {releases: ..1.23, without: [conflicting-names, pinned]}
  - releases: ..1.26
    without: [skip]
    functions:
      conflicting(): >
        terms().exists(t, !pins(t).map(r, r.values).flatten().exists(name, pins(t).all(r, name in r.values)))
  - {releases: ..1.29, unhinted: true}
  - releases: ..1.31
    events: {nodes: [Add, Update]}
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint]}
defects:
  N01:
    functions:
      suitedBefore(n): selectsNode(pod, n)
  S06:
    events: {nodes: [Add, UpdateNodeLabel]}
  S11:
    events: {nodes: [Add, Update]}
  S14:
    functions:
      suitedBefore(n): "false"
