# Functions that every plugin file can call.
functions:
  podsOn(n): pods.filter(p, p.spec.nodeName == n.metadata.name)
  isSelf(p): p.metadata.uid == pod.metadata.uid
  placed(p): p.spec.nodeName != ''
  # A nominated pod counts as placed for pods of equal or lower priority.
  holdsRoom(p): placed(p) || p.status.nominatedNodeName != ''
  terminating(p): has(p.metadata.deletionTimestamp)

  hasLabels(wanted, labels): wanted.all(k, k in labels && labels[k] == wanted[k])
  meets(r, labels): >
    r.operator == 'Exists' ? r.key in labels :
    r.operator == 'DoesNotExist' ? !(r.key in labels) :
    (r.operator == 'In') == (r.key in labels && labels[r.key] in r.values)
  selects(selector, labels): >
    selector != null && hasLabels(selector.matchLabels, labels) &&
    selector.matchExpressions.all(r, meets(r, labels))

  tolerates(t, key, value, effect): >
    (t.effect == '' || t.effect == effect) && (t.key == '' || t.key == key) &&
    (t.operator == 'Exists' || t.value == value)
  toleratesNode(p, n): >
    n.spec.taints.all(x, x.effect == 'PreferNoSchedule' ||
                         p.spec.tolerations.exists(t, tolerates(t, x.key, x.value, x.effect)))

  meetsBound(r, label): >
    isInt(label) &&
    r.values.all(v, isInt(v) && (r.operator == 'Gt' ? int(label) > int(v) : int(label) < int(v)))
  meetsNodeTerm(t, n): >
    (has(t.matchExpressions) || has(t.matchFields)) &&
    t.matchExpressions.filter(r, r.operator in ['Gt', 'Lt'])
                      .all(r, meetsBound(r, n.metadata.labels[r.key])) &&
    t.matchExpressions.all(r, r.operator in ['Gt', 'Lt'] || meets(r, n.metadata.labels)) &&
    t.matchFields.all(r, (r.operator == 'In') == (n.metadata.name in r.values))
  nodeTerms(affinity): affinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
  meetsNodeAffinity(affinity, n): >
    size(nodeTerms(affinity)) == 0 || nodeTerms(affinity).exists(t, meetsNodeTerm(t, n))
  selectsNode(p, n): >
    hasLabels(p.spec.nodeSelector, n.metadata.labels) &&
    meetsNodeAffinity(p.spec.affinity.nodeAffinity, n)

  # The scheduler counts cpu in thousandths, and everything else in whole units.
  counted(r, amount): "r == 'cpu' ? amount : ceil(amount)"
  request(p, r): counted(r, requests(p)[r])
  allocatable(n, r): counted(r, n.status.allocatable[r])
