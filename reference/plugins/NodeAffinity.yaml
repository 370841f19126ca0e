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
  suits(n): meetsNodeAffinity(args.addedAffinity, n) && selectsNode(pod, n)
  suitedBefore(n): suits(n)
preFilter:
  - skip: size(terms()) + size(nodeTerms(args.addedAffinity)) == 0 && !has(pod.spec.nodeSelector)
  - name: conflicting-names
    reject: pinned() && size(pinnedTo()) == 0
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
  - resource: Node
    actions: [Add, UpdateNodeLabel]
    queue: suits(new) && (old == null || !suitedBefore(old))
defects:
  N01:
    functions:
      suitedBefore(n): selectsNode(pod, n)
