# What a proof assumes of the objects that an API server stores. A rule here that is too strong
# would hide counterexamples, so each says no more than a real API server enforces.
#
# A rule is over `self`, a struct of the named type from model/api/kinds.yaml. Under `Type/field` it
# comes into play once that field is read.
functions:
  operands(r): >
    r.key != '' && r.operator != '' &&
    (r.operator in ['Exists', 'DoesNotExist']) != has(r.values)
  unique(items): size(items.distinct()) == size(items)
  disks(v): >
    [has(v.awsElasticBlockStore), has(v.gcePersistentDisk), has(v.azureDisk), has(v.cinder),
     has(v.portworxVolume), has(v.rbd), has(v.iscsi)]
  atMostOne(flags): size(flags.filter(f, f)) <= 1
  spares(resources): "!('pods' in resources)"
  fixedIn(before, after): before.all(r, r in ['cpu', 'memory'] || r in after && after[r] == before[r])
  resizable(before, after): fixedIn(before, after) && fixedIn(after, before)
  # To look these two up by name would add them to the resources of every proof.
  asks(requests): requests.exists(r, r in ['cpu', 'memory'] && requests[r] > 0)
  staysInClass(before, after): before.all(r, r in after) && asks(before) == asks(after)
  sameToleration(t, u): >
    t.key == u.key && t.operator == u.operator && t.value == u.value && t.effect == u.effect
  annotatedClass(claim): claim.metadata.annotations['volume.beta.kubernetes.io/storage-class']
  fresh(term, keys): >
    keys.all(k, has(term.labelSelector) && !(k in term.labelSelector.matchLabels) &&
                term.labelSelector.matchExpressions.all(r, r.key != k))

# Of these types wherever they stand, also in a custom kind or in arguments.
everywhere:
  LabelSelector.matchExpressions[]: operands(self)
  NodeRequirement: operands(self) && (!(self.operator in ['Gt', 'Lt']) || size(self.values) == 1)
  NodeAffinity.requiredDuringSchedulingIgnoredDuringExecution: has(self.nodeSelectorTerms)
  NodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[]/matchFields: >
    self.matchFields.all(r, r.key == 'metadata.name' && r.operator in ['In', 'NotIn'] && size(r.values) == 1)
  PodAffinity.requiredDuringSchedulingIgnoredDuringExecution[]: self.topologyKey != ''
  SpreadConstraint: self.maxSkew >= 1 && self.topologyKey != '' && self.whenUnsatisfiable != ''
  SpreadConstraint/minDomains: "!has(self.minDomains) || self.minDomains >= 1"

# Of built-in kinds.
valid:
  Metadata/ownerReferences: atMostOne(self.ownerReferences.map(o, o.controller))
  Resources/requests: spares(self.requests)
  Resources/limits: self.limits.all(r, r in self.requests)
  Container.ports[]: >
    self.protocol != '' && self.containerPort >= 1 && self.containerPort <= 65535 &&
    self.hostPort >= 0 && self.hostPort <= 65535
  Node.spec/taints: unique(self.taints.map(t, [t.key, t.effect]))
  Node.spec.taints[]: self.key != '' && self.effect != ''
  Node.status/capacity: has(self.allocatable) || !has(self.capacity)
  Node.status/conditions: unique(self.conditions.map(c, c.type))
  Namespace/metadata.labels: self.metadata.labels['kubernetes.io/metadata.name'] == self.metadata.name
  Pod.spec/containers: has(self.containers)
  Pod.spec/overhead: spares(self.overhead)
  Pod.spec/priority: self.priority >= -2147483648 && self.priority <= 2147483647
  Pod.spec/schedulingGates: >
    self.schedulingGates.all(g, g.name != '') && (self.nodeName == '' || !has(self.schedulingGates))
  Pod.spec/hostNetwork: >
    !self.hostNetwork || (self.containers + self.initContainers).all(c, c.ports.all(p, p.hostPort > 0))
  Pod.spec.tolerations[]: >
    self.operator == 'Exists' ? self.value == '' : self.key != ''
  Pod.spec.volumes[]: >
    self.name != '' && atMostOne(disks(self) + [has(self.persistentVolumeClaim), has(self.ephemeral)])
  Pod.spec/volumes: unique(self.volumes.map(v, v.name))
  Pod.spec.volumes[].persistentVolumeClaim: self.claimName != ''
  # A pod that has finished is gone for the scheduler, which hears of it as of a deletion.
  Pod.status/phase: "!(self.phase in ['Succeeded', 'Failed'])"
  PriorityClass/value: self.value >= -2147483648 && self.value <= 2147483647
  CSINode.spec/drivers: >
    self.drivers.all(d, d.name != '' && d.allocatable.count >= 0)
  PersistentVolume.spec: atMostOne(disks(self) + [has(self.csi)])

# More that an API server enforces, or that keeps a new pod plain and as it is written. A counterexample
# meets these if it can, but no proof relies on them.
portable:
  Pod.spec/topologySpreadConstraints: unique(self.topologySpreadConstraints.map(c, c.topologyKey))
  Pod.spec.tolerations[]/tolerationSeconds: "!has(self.tolerationSeconds)"
  Pod.spec/overhead: "!has(self.overhead)"
  Pod.spec/initContainers: "!has(self.initContainers)"
  Pod.spec/resources: "!has(self.resources)"
  Pod/spec.topologySpreadConstraints: >
    self.spec.topologySpreadConstraints.all(c, c.matchLabelKeys.all(k, !(k in self.metadata.labels)))
  Pod.status/conditions: "!has(self.conditions)"
  Pod.status/containerStatuses: "!has(self.containerStatuses)"
  Pod.status/initContainerStatuses: "!has(self.initContainerStatuses)"
  Pod.status/nominatedNodeName: self.nominatedNodeName == ''
  Container/name: self.name != ''
  Metadata/ownerReferences: "!has(self.ownerReferences)"
  SpreadConstraint/matchLabelKeys: fresh(self, self.matchLabelKeys)

# Lists whose items have a key. An update keeps their order, and the keys that they have before and
# after it count together against the bound.
keyed:
  CSINode.spec.drivers[]: name

# An update can change all of an object but its name, its namespace, its UID and these.
fixed:
  PersistentVolume: [spec]
  PersistentVolumeClaim: [spec.accessModes]
  PriorityClass: [value, preemptionPolicy]
  ReplicaSet: [spec.selector]
  StatefulSet: [spec.selector]
  StorageClass: [provisioner]
  VolumeAttachment: [spec]

# What holds between `old` and `new` of another kind, by the field that it is about. With `needs:
# fixedLimits` it holds only in the releases that cannot change the volume limit of a driver.
restricted:
  PersistentVolumeClaim.spec.volumeName:
    only: old.spec.volumeName in ['', new.spec.volumeName]
  PersistentVolumeClaim.spec.storageClassName:
    only: old.spec.storageClassName in ['', new.spec.storageClassName]
  PersistentVolumeClaim.metadata.annotations:
    only: annotatedClass(old) == annotatedClass(new)
  CSINode.spec.drivers:
    needs: fixedLimits
    only: >
      old.spec.drivers.all(d, new.spec.drivers.all(e, d.name != e.name || d.allocatable == e.allocatable))

# What an update of a pod can change, and what holds between `old` and `new` whether it does or not.
# A counterexample meets a `wish` if it can, but no proof relies on it. That of a resize makes it
# one that an API server accepts; as an exact fact it would triple the time of a proof.
podUpdates:
  - parts: [metadata.labels]
  - parts: [metadata.annotations]
  - parts: [metadata.finalizers]
  - parts: [metadata.ownerReferences]
  - parts: [spec.containers.image, spec.initContainers.image]
  - parts: [spec.tolerations]
    only: old.spec.tolerations.all(t, new.spec.tolerations.exists(u, sameToleration(t, u)))
  - parts: [spec.schedulingGates]
    only: new.spec.schedulingGates.all(g, g in old.spec.schedulingGates)
  - parts: [spec.nodeSelector, spec.affinity.nodeAffinity]
    needs: gate
    only: >
      has(old.spec.schedulingGates) || old.spec.nodeSelector == new.spec.nodeSelector &&
      old.spec.affinity.nodeAffinity == new.spec.affinity.nodeAffinity
  - parts: [spec.containers.resources, spec.initContainers.resources]
    needs: resize
    only: resizable(requests(old), requests(new))
    wish: staysInClass(requests(old), requests(new))
  - parts: [status.containerStatuses, status.initContainerStatuses]
    only: resizable(requests(old), requests(new))
  - parts: [status.phase]
  - parts: [status.nominatedNodeName]
  - parts: [status.startTime]
  - parts: [status.conditions]
    only: resizable(requests(old), requests(new))
  - parts: [status.resourceClaimStatuses]
