# What a proof assumes about the objects that an API server stores, and about updates to them. A
# rule that is too strong would hide counterexamples, so each one says no more than a real API
# server enforces.
#
# A rule is an expression over `self`, a struct of the named type from model/api/kinds.yaml. A rule
# under the key `Type/field` is applied only once that field has been read.
functions:
  hasValidOperands(r): >
    r.key != '' && r.operator != '' &&
    (r.operator in ['Exists', 'DoesNotExist']) != has(r.values)
  unique(items): size(items.distinct()) == size(items)
  disks(v): >
    [has(v.awsElasticBlockStore), has(v.gcePersistentDisk), has(v.azureDisk), has(v.cinder),
     has(v.portworxVolume), has(v.rbd), has(v.iscsi)]
  atMostOne(flags): size(flags.filter(f, f)) <= 1
  omitsPodCount(resources): "!('pods' in resources)"
  keepsOtherResources(before, after): >
    before.all(r, r in ['cpu', 'memory'] || r in after && after[r] == before[r])
  resizable(before, after): keepsOtherResources(before, after) && keepsOtherResources(after, before)
  # This iterates over the keys, because looking up `cpu` and `memory` by name would add both to the
  # resources of every proof.
  requestsCpuOrMemory(requests): requests.exists(r, r in ['cpu', 'memory'] && requests[r] > 0)
  keepsQosClass(before, after): >
    before.all(r, r in after) && requestsCpuOrMemory(before) == requestsCpuOrMemory(after)
  sameToleration(t, u): >
    t.key == u.key && t.operator == u.operator && t.value == u.value && t.effect == u.effect
  annotatedClass(claim): claim.metadata.annotations['volume.beta.kubernetes.io/storage-class']
  keysNotInSelector(term, keys): >
    keys.all(k, has(term.labelSelector) && !(k in term.labelSelector.matchLabels) &&
                term.labelSelector.matchExpressions.all(r, r.key != k))

# These rules hold wherever the type occurs, also in a custom kind or in the arguments of a plugin.
everywhere:
  LabelSelector.matchExpressions[]: hasValidOperands(self)
  NodeRequirement: >
    hasValidOperands(self) && (!(self.operator in ['Gt', 'Lt']) || size(self.values) == 1)
  NodeAffinity.requiredDuringSchedulingIgnoredDuringExecution: has(self.nodeSelectorTerms)
  NodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[]/matchFields: >
    self.matchFields.all(r, r.key == 'metadata.name' && r.operator in ['In', 'NotIn'] && size(r.values) == 1)
  PodAffinity.requiredDuringSchedulingIgnoredDuringExecution[]: self.topologyKey != ''
  SpreadConstraint: self.maxSkew >= 1 && self.topologyKey != '' && self.whenUnsatisfiable != ''
  SpreadConstraint/minDomains: "!has(self.minDomains) || self.minDomains >= 1"

# These rules hold in objects of built-in kinds.
valid:
  Metadata/ownerReferences: atMostOne(self.ownerReferences.map(o, o.controller))
  Resources/requests: omitsPodCount(self.requests)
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
  Pod.spec/overhead: omitsPodCount(self.overhead)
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
  # The scheduler's informer filters out pods that have finished, so finishing counts as a deletion.
  Pod.status/phase: "!(self.phase in ['Succeeded', 'Failed'])"
  PriorityClass/value: self.value >= -2147483648 && self.value <= 2147483647
  CSINode.spec/drivers: >
    self.drivers.all(d, d.name != '' && d.allocatable.count >= 0)
  PersistentVolume.spec: atMostOne(disks(self) + [has(self.csi)])

# These rules are soft constraints: a counterexample satisfies them if it can, and no proof relies
# on them. Some are further checks of an API server. The others keep a new pod simple, and keep an
# API server from altering it on creation.
portable:
  Pod.spec/topologySpreadConstraints: unique(self.topologySpreadConstraints.map(c, c.topologyKey))
  Pod.spec.tolerations[]/tolerationSeconds: "!has(self.tolerationSeconds)"
  Pod.spec/overhead: "!has(self.overhead)"
  Pod.spec/initContainers: "!has(self.initContainers)"
  Pod.spec/resources: "!has(self.resources)"
  Pod/spec.resources: >
    !has(self.spec.resources) || !has(self.spec.resources.limits) &&
    self.spec.resources.requests.all(r, r in ['cpu', 'memory'] && self.spec.resources.requests[r] > 0) &&
    self.spec.containers.all(c, !has(c.resources))
  Pod/spec.topologySpreadConstraints: >
    self.spec.topologySpreadConstraints.all(c, c.matchLabelKeys.all(k, !(k in self.metadata.labels)))
  Pod.status/conditions: "!has(self.conditions)"
  Pod.status/containerStatuses: "!has(self.containerStatuses)"
  Pod.status/initContainerStatuses: "!has(self.initContainerStatuses)"
  Pod.status/resources: "!has(self.resources)"
  Pod.status/allocatedResources: "!has(self.allocatedResources)"
  Pod.status/nominatedNodeName: self.nominatedNodeName == ''
  Pod.spec.volumes[]/awsElasticBlockStore: "!self.awsElasticBlockStore.volumeID.startsWith('aws://')"
  PersistentVolume.spec/awsElasticBlockStore: "!self.awsElasticBlockStore.volumeID.startsWith('aws://')"
  Container/name: self.name != ''
  Metadata/ownerReferences: "!has(self.ownerReferences)"
  SpreadConstraint/matchLabelKeys: keysNotInSelector(self, self.matchLabelKeys)

# These lists identify their items by a field. An update keeps the order of the items, and the keys
# before and after the update count together against the bound.
keyed:
  CSINode.spec.drivers[]: name

# The immutable fields. An update can change everything in an object except these, its name, its
# namespace and its UID.
fixed:
  CSIStorageCapacity: [storageClassName, nodeTopology]
  PersistentVolume:
    [spec.csi, spec.awsElasticBlockStore, spec.gcePersistentDisk, spec.azureDisk, spec.cinder,
     spec.portworxVolume, spec.rbd, spec.iscsi, spec.volumeMode]
  PersistentVolumeClaim: [spec.accessModes, spec.selector, spec.volumeMode]
  ResourceClaim: [spec]
  ResourceClaimTemplate: [spec]
  ResourceSlice: [spec.driver, spec.pool.name, spec.nodeName]
  PriorityClass: [value, preemptionPolicy]
  ReplicaSet: [spec.selector]
  StatefulSet: [spec.selector]
  StorageClass: [provisioner, volumeBindingMode]
  VolumeAttachment: [spec]

# Constraints between `old` and `new` for kinds other than Pod, by the field that they restrict.
# With `needs: fixedLimits`, a constraint holds only in releases in which the volume limit of a
# driver is immutable.
restricted:
  PersistentVolumeClaim.spec.volumeName:
    only: old.spec.volumeName in ['', new.spec.volumeName]
  PersistentVolumeClaim.spec.storageClassName:
    only: old.spec.storageClassName in ['', new.spec.storageClassName]
  PersistentVolume.spec.nodeAffinity:
    only: "!has(old.spec.nodeAffinity) || old.spec.nodeAffinity == new.spec.nodeAffinity"
  PersistentVolumeClaim.spec.resources:
    only: has(old.spec.volumeName) || old.spec.resources == new.spec.resources
  PersistentVolumeClaim.spec.volumeAttributesClassName:
    only: has(old.spec.volumeName) || old.spec.volumeAttributesClassName == new.spec.volumeAttributesClassName
  ResourceClaim.status.allocation:
    only: >
      !has(old.status.allocation) || !has(new.status.allocation) ||
      old.status.allocation == new.status.allocation
  PersistentVolumeClaim.metadata.annotations:
    only: annotatedClass(old) == annotatedClass(new)
  CSINode.spec.drivers:
    needs: fixedLimits
    only: >
      old.spec.drivers.all(d, new.spec.drivers.all(e, d.name != e.name || d.allocatable == e.allocatable))

# The updates of a pod. `parts` lists the fields that change together. `only` holds between `old`
# and `new` in every update, whether those fields change or not. `prefer` is a soft constraint for
# counterexamples. The one for a resize makes it acceptable to an API server; as a hard constraint
# it would triple the time of a proof.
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
    prefer: keepsQosClass(requests(old), requests(new))
  - parts: [spec.resources]
    needs: podLevelResize
    only: has(old.spec.resources) == has(new.spec.resources)
    prefer: keepsQosClass(old.spec.resources.requests, new.spec.resources.requests)
  - parts: [status.containerStatuses, status.initContainerStatuses, status.resources, status.allocatedResources]
    only: resizable(requests(old), requests(new))
  - parts: [status.phase]
  - parts: [status.nominatedNodeName]
  - parts: [status.startTime]
  - parts: [status.conditions]
    only: resizable(requests(old), requests(new))
  - parts: [status.resourceClaimStatuses]
