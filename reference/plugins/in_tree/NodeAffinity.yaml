# Models pkg/scheduler/framework/plugins/nodeaffinity/node_affinity.go. Preferred terms only affect
# scores, so they are not modelled. The matching itself (`selectsNode`, `meetsNodeAffinity`) is in
# ../library.yaml.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: NodeAffinity
description: Enforces nodeSelector, required node affinity and the profile's addedAffinity.
args:
  addedAffinity: NodeAffinity
functions:
  terms(): nodeTerms(pod.spec.affinity.nodeAffinity)
  # These functions model how PreFilter narrows the nodes. `pins` lists the requirements of a term
  # that name nodes. If every term has one, the pod is `pinned`: each term allows the names that all
  # its requirements list, and `pinnedTo` is the union over the terms.
  pins(t): t.matchFields.filter(r, r.operator == 'In')
  pinned(): size(terms()) > 0 && terms().all(t, size(pins(t)) > 0)
  pinnedTo(): >
    terms().map(t, pins(t).map(r, r.values).flatten().filter(name, pins(t).all(r, name in r.values)))
           .flatten()
  conflicting(): size(pinnedTo()) == 0
  # True if Filter accepts the node. The hint calls `suitedBefore` for the old node, so that an
  # entry of `defects` can replace that half alone.
  suits(n): meetsNodeAffinity(args.addedAffinity, n) && selectsNode(pod, n)
  suitedBefore(n): suits(n)

preFilter:
  # These rules model PreFilter. It returns Skip if there is nothing to check, rejects a pod whose
  # terms leave no node name, and otherwise returns the names in a PreFilterResult.
  - name: skip
    skip: size(terms()) + size(nodeTerms(args.addedAffinity)) == 0 && !has(pod.spec.nodeSelector)
  - name: conflicting-names
    reject: pinned() && conflicting()
    code: UnschedulableAndUnresolvable
  - name: pinned
    when: pinned()
    nodes: pinnedTo()

filter:
  # These rules model Filter, which checks the profile's addedAffinity before the pod's own
  # nodeSelector and affinity.
  - name: added-affinity
    reject: "!meetsNodeAffinity(args.addedAffinity, node)"
    code: UnschedulableAndUnresolvable
  - name: node-affinity
    reject: "!selectsNode(pod, node)"
    code: UnschedulableAndUnresolvable

events:
  # isSchedulableAfterNodeChange requeues the pod if the node matches, and is new or did not match
  # before.
  - name: nodes
    resource: Node
    actions: [Add, UpdateNodeLabel]
    queue: suits(new) && (old == null || !suitedBefore(old))

history:
  # PreFilter cannot narrow the nodes in these releases.
  - {releases: ..1.23, without: [conflicting-names, pinned]}
  # PreFilter does not return Skip in these releases, and it rejects the pod if any one term leaves
  # no node name.
  - releases: ..1.26
    without: [skip]
    functions:
      conflicting(): >
        terms().exists(t, !pins(t).map(r, r.values).flatten().exists(name, pins(t).all(r, name in r.values)))
  # These releases have no QueueingHintFn for this plugin.
  - {releases: ..1.29, unhinted: true}
  # These releases register for every node update.
  - releases: ..1.31
    events: {nodes: [Add, Update]}
  # Without hints, preCheck can withhold a node's Add event, so the plugin also registers for the
  # label and taint updates that let the node pass preCheck later.
  - releases: 1.32.. hints off
    events: {nodes: [Add, UpdateNodeLabel, UpdateNodeTaint]}

defects:
  # The hint ignores addedAffinity when it asks whether the old node matched, so it skips a node
  # that starts to match addedAffinity.
  N01:
    functions:
      suitedBefore(n): selectsNode(pod, n)
  # preCheck can withhold a node's Add event, and the plugin does not register for all the updates
  # that let the node pass preCheck later.
  S06:
    events: {nodes: [Add, UpdateNodeLabel]}
  # The plugin registers for every node update, but its hint still requires that the node did not
  # match before. If preCheck withheld the Add event of a matching node, no later update requeues
  # the pod.
  S11:
    events: {nodes: [Add, Update]}
  # The hint requeues the pod for every update of a matching node, even if the node matched before.
  S14:
    functions:
      suitedBefore(n): "false"
