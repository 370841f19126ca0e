# Functions that every plugin file can call. Most stand for helpers that upstream's plugins share.
# `pod` is the pod being scheduled, `p` is any pod, and `n` is a node.
functions:
  # These are the pods on a node in the snapshot (NodeInfo.GetPods).
  podsOn(n): pods.filter(p, p.spec.nodeName == n.metadata.name)
  # True if `p` is the pod being scheduled. A recreated pod has the same name, but another UID.
  isSelf(p): p.metadata.uid == pod.metadata.uid
  # True for an assigned pod.
  placed(p): p.spec.nodeName != ''
  # True for an assigned or a nominated pod. Filter counts a nominated pod as if it were on its node
  # when it runs for a pod of equal or lower priority.
  holdsRoom(p): placed(p) || p.status.nominatedNodeName != ''
  terminating(p): has(p.metadata.deletionTimestamp)

  # These three model the matching of a metav1.LabelSelector. `hasLabels` checks matchLabels, and
  # `meets` checks one requirement `r` of matchExpressions. A null selector matches nothing, and an
  # empty one matches everything.
  hasLabels(wanted, labels): wanted.all(k, k in labels && labels[k] == wanted[k])
  meets(r, labels): >
    r.operator == 'Exists' ? r.key in labels :
    r.operator == 'DoesNotExist' ? !(r.key in labels) :
    (r.operator == 'In') == (r.key in labels && labels[r.key] in r.values)
  selects(selector, labels): >
    selector != null && hasLabels(selector.matchLabels, labels) &&
    selector.matchExpressions.all(r, meets(r, labels))

  # This models Toleration.ToleratesTaint in k8s.io/api, for the toleration `t` and the operators
  # Equal and Exists.
  tolerates(t, key, value, effect): >
    (t.effect == '' || t.effect == effect) && (t.key == '' || t.key == key) &&
    (t.operator == 'Exists' || t.value == value)
  # True if the pod tolerates every NoSchedule and NoExecute taint of the node
  # (FindMatchingUntoleratedTaint with DoNotScheduleTaintsFilterFunc).
  toleratesNode(p, n): >
    n.spec.taints.all(x, x.effect == 'PreferNoSchedule' ||
                         p.spec.tolerations.exists(t, tolerates(t, x.key, x.value, x.effect)))

  # These functions model k8s.io/component-helpers/scheduling/corev1/nodeaffinity. `meetsBound`
  # checks a requirement with the operator Gt or Lt, which only an integer label can meet.
  meetsBound(r, label): >
    isInt(label) &&
    r.values.all(v, isInt(v) && (r.operator == 'Gt' ? int(label) > int(v) : int(label) < int(v)))
  # This models nodeSelectorTerm.match. An empty term matches no node, and matchFields can name only
  # metadata.name.
  meetsNodeTerm(t, n): >
    (has(t.matchExpressions) || has(t.matchFields)) &&
    t.matchExpressions.filter(r, r.operator in ['Gt', 'Lt'])
                      .all(r, meetsBound(r, n.metadata.labels[r.key])) &&
    t.matchExpressions.all(r, r.operator in ['Gt', 'Lt'] || meets(r, n.metadata.labels)) &&
    t.matchFields.all(r, (r.operator == 'In') == (n.metadata.name in r.values))
  nodeTerms(affinity): affinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
  # A node has to match one of the required terms, if there are any.
  meetsNodeAffinity(affinity, n): >
    size(nodeTerms(affinity)) == 0 || nodeTerms(affinity).exists(t, meetsNodeTerm(t, n))
  # True if the node matches both the pod's nodeSelector and its required node affinity
  # (RequiredNodeAffinity.Match).
  selectsNode(p, n): >
    hasLabels(p.spec.nodeSelector, n.metadata.labels) &&
    meetsNodeAffinity(p.spec.affinity.nodeAffinity, n)

  # The scheduler counts cpu in millicores, and rounds every other resource `r` up to whole units
  # (Resource.Add).
  counted(r, amount): "r == 'cpu' ? amount : ceil(amount)"
  request(p, r): counted(r, requests(p)[r])
  allocatable(n, r): counted(r, n.status.allocatable[r])

  # These functions serve the volume plugins, where `v` is a volume of the pod `p`. The claim of an
  # ephemeral volume is named after the pod and the volume, and the pod has to be its controller.
  usesClaim(v): has(v.persistentVolumeClaim) || has(v.ephemeral)
  claimNameOf(p, v): >
    has(v.ephemeral) ? p.metadata.name + '-' + v.name : v.persistentVolumeClaim.claimName
  isControlledBy(object, p): >
    object.metadata.ownerReferences.exists(o, o.controller && o.uid == p.metadata.uid)
  # This is the name of the class of a PersistentVolume or of a claim. The annotation comes first.
  storageClassOf(object): >
    'volume.beta.kubernetes.io/storage-class' in object.metadata.annotations
      ? object.metadata.annotations['volume.beta.kubernetes.io/storage-class']
      : object.spec.storageClassName
  waitsForConsumer(class): class.volumeBindingMode == 'WaitForFirstConsumer'
  # True if the zone is one of those that a volume's label joins with `__` (LabelZonesToSet).
  inZoneSet(zones, zone): >
    zone != '' && !zone.contains('__') &&
    (zones == zone || ('__' + zones + '__').contains('__' + zone + '__'))
