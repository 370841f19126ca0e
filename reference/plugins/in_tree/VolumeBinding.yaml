# Models pkg/scheduler/framework/plugins/volumebinding: volume_binding.go and binder.go. In this
# file `v` is a volume of the pod, `c` a PersistentVolumeClaim, and `pv` a PersistentVolume.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `defects` at the end says how each release differs (see "Overlays" in
# docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: VolumeBinding
description: Finds or provisions a volume for each claim of the pod, and waits until it is bound.
releases: 1.34..
applies: pod.spec.volumes.exists(v, usesClaim(v))
parallelPreBind: true
args:
  bindTimeoutSeconds: int
  shape:
    - {utilization: int, score: int}
copies:
  # These are the plugin's two assume caches.
  cachedVolumes: {of: PersistentVolume, source: informer}
  cachedClaims: {of: PersistentVolumeClaim, source: informer}
  # These three are the cycle's PodVolumes. The last two hold the versions that the plugin read,
  # which its updates name.
  chosenVolumes: {of: PersistentVolume, source: cycle}
  volumesAsRead: {of: PersistentVolume, source: cycle}
  claimsToProvision: {of: PersistentVolumeClaim, source: cycle}
functions:
  volumes(): pod.spec.volumes.filter(v, usesClaim(v))
  listedClaim(v): persistentVolumeClaims.named(pod.metadata.namespace, claimNameOf(pod, v))
  claimOf(v): cachedClaims.named(pod.metadata.namespace, claimNameOf(pod, v))
  isForeign(v, c): has(v.ephemeral) && !isControlledBy(c, pod)

  # These functions model GetPodVolumeClaims. A claim that is neither bound nor delayed has to be
  # bound by the PersistentVolume controller first.
  isBound(c): has(c.spec.volumeName) && 'pv.kubernetes.io/bind-completed' in c.metadata.annotations
  classOf(c): storageClasses.named(storageClassOf(c))
  isDelayed(c): "!has(c.spec.volumeName) && waitsForConsumer(classOf(c))"
  delayed(): volumes().filter(v, isDelayed(claimOf(v)))
  hasSelectedNode(c): "'volume.kubernetes.io/selected-node' in c.metadata.annotations"
  selectedNode(c): c.metadata.annotations['volume.kubernetes.io/selected-node']
  sizeOf(c): c.spec.resources.requests['storage']

  # These functions model tryTranslatePVToCSI. On a node that has migrated an in-tree plugin, the
  # volume's zone is looked for under the label of the CSI driver, which `csiZoneKey` returns.
  migratedPlugins(csi): csi.metadata.annotations['storage.alpha.kubernetes.io/migrated-plugins']
  hasMigrated(n, plugin): migratedPlugins(csiNodes.named(n.metadata.name)).contains(plugin)
  csiZoneKey(pv, n): >
    has(pv.spec.gcePersistentDisk) && hasMigrated(n, 'kubernetes.io/gce-pd')
      ? 'topology.gke.io/zone' :
    has(pv.spec.awsElasticBlockStore) && hasMigrated(n, 'kubernetes.io/aws-ebs')
      ? 'topology.ebs.csi.aws.com/zone' :
    has(pv.spec.cinder) && hasMigrated(n, 'kubernetes.io/cinder')
      ? 'topology.cinder.csi.openstack.org/zone' : ''
  terms(pv): pv.spec.nodeAffinity.required.nodeSelectorTerms
  requires(pv, key): terms(pv).exists(t, t.matchExpressions.exists(r, r.key == key))
  zone(): "'topology.kubernetes.io/zone'"
  betaZone(): "'failure-domain.beta.kubernetes.io/zone'"
  zoneKey(pv): >
    requires(pv, zone()) ? zone() : requires(pv, betaZone()) ? betaZone() :
    zone() in pv.metadata.labels || !(betaZone() in pv.metadata.labels) ? zone() : betaZone()
  translated(key, pv, csiKey): >
    csiKey == '' ? key : key == zoneKey(pv) ? csiKey :
    key == 'failure-domain.beta.kubernetes.io/region' && zoneKey(pv) == betaZone()
      ? 'topology.kubernetes.io/region' : key

  # These functions model CheckNodeAffinity. It sees only the node's labels, so matchFields always
  # holds. A `csiKey` of '' means that the volume is not translated.
  meetsAs(r, key, labels): >
    r.operator in ['Gt', 'Lt'] ? meetsBound(r, labels[key]) :
    r.operator in ['Exists', 'DoesNotExist'] ? (r.operator == 'Exists') == (key in labels) :
    (r.operator == 'In') == (key in labels && labels[key] in r.values)
  reaches(pv, n, csiKey): >
    (size(terms(pv)) == 0 ||
     terms(pv).exists(t, (has(t.matchExpressions) || has(t.matchFields)) &&
                         t.matchExpressions.all(r, meetsAs(r, translated(r.key, pv, csiKey),
                                                           n.metadata.labels)))) &&
    (csiKey == '' || requires(pv, zoneKey(pv)) || pv.metadata.labels[zoneKey(pv)] == '' ||
     inZoneSet(pv.metadata.labels[zoneKey(pv)], n.metadata.labels[csiKey]))
  attaches(pv, n): reaches(pv, n, csiZoneKey(pv, n))

  # These functions model FindMatchingVolume. `best` lists the volumes that it may return for a
  # claim, without those named in `taken`. A volume that is reserved for the claim ends the search.
  modeOf(object): "has(object.spec.volumeMode) ? object.spec.volumeMode : 'Filesystem'"
  capacityOf(pv): pv.spec.capacity['storage']
  isReservedFor(pv, c): >
    pv.spec.claimRef.name == c.metadata.name && pv.spec.claimRef.namespace == c.metadata.namespace &&
    (pv.spec.claimRef.uid == '' || pv.spec.claimRef.uid == c.metadata.uid)
  suits(pv, c): >
    storageClassOf(pv) == storageClassOf(c) && capacityOf(pv) >= sizeOf(c) &&
    modeOf(pv) == modeOf(c) && !terminating(pv) &&
    pv.spec.volumeAttributesClassName == c.spec.volumeAttributesClassName &&
    (has(pv.spec.claimRef) ? isReservedFor(pv, c) :
     pv.status.phase == 'Available' && c.spec.accessModes.all(m, m in pv.spec.accessModes) &&
     (c.spec.selector == null || selects(c.spec.selector, pv.metadata.labels)))
  candidates(c): cachedVolumes.filter(pv, suits(pv, c))
  smallest(pvs): pvs.filter(pv, pvs.all(other, capacityOf(pv) <= capacityOf(other)))
  bestOf(pvs, n): >
    pvs.exists(pv, has(pv.spec.claimRef)) ? pvs.filter(pv, has(pv.spec.claimRef) && reaches(pv, n, ''))
                                          : smallest(pvs.filter(pv, reaches(pv, n, '')))
  best(v, n, taken): bestOf(candidates(claimOf(v)).filter(pv, !(pv.metadata.name in taken)), n)

  # These functions model findMatchingVolumes. The claims take their volumes in turn, the smallest
  # request first, and without backtracking. Expressions cannot recurse, so four turns are written
  # out. `takenN` names the volumes that are gone after N turns.
  toMatch(): delayed().filter(v, !hasSelectedNode(claimOf(v)) && size(candidates(claimOf(v))) > 0)
  next(vs): first(vs.filter(v, vs.all(w, sizeOf(claimOf(v)) <= sizeOf(claimOf(w)))))
  rest(vs): vs.filter(v, v.name != next(vs).name)
  turn1(): next(toMatch())
  turn2(): next(rest(toMatch()))
  turn3(): next(rest(rest(toMatch())))
  turn4(): next(rest(rest(rest(toMatch()))))
  after(v, n, taken): taken + [first(best(v, n, taken)).metadata.name]
  taken1(n): after(turn1(), n, [''])
  taken2(n): after(turn2(), n, taken1(n))
  taken3(n): after(turn3(), n, taken2(n))
  takenBefore(v, n): >
    v.name == turn1().name ? [''] : v.name == turn2().name ? taken1(n) :
    v.name == turn3().name ? taken2(n) : taken3(n)
  isMatched(v, n): toMatch().exists(w, w.name == v.name) && size(best(v, n, takenBefore(v, n))) > 0
  # True if it matters to the claim `other` which of two equal volumes the claim `c` takes.
  tieMatters(c, other): >
    candidates(c).exists(a, suits(a, other) &&
      candidates(c).exists(b, capacityOf(a) == capacityOf(b) && !suits(b, other) &&
                              has(a.spec.claimRef) == has(b.spec.claimRef)))

  # These functions model checkVolumeProvisions and hasEnoughCapacity. Requests are not added up.
  allowsTopology(class, n): >
    size(class.allowedTopologies) == 0 ||
    class.allowedTopologies.exists(t, has(t.matchLabelExpressions) &&
      t.matchLabelExpressions.all(r, r.key in n.metadata.labels && n.metadata.labels[r.key] in r.values))
  hasLimit(room): has(room.maximumVolumeSize) || has(room.capacity)
  limitOf(room): "ceil(has(room.maximumVolumeSize) ? room.maximumVolumeSize : room.capacity)"
  hasCapacity(c, n): >
    !csiDrivers.named(classOf(c).provisioner).spec.storageCapacity ||
    csiStorageCapacities.exists(room, room.storageClassName == storageClassOf(c) && hasLimit(room) &&
                                      limitOf(room) >= ceil(sizeOf(c)) &&
                                      selects(room.nodeTopology, n.metadata.labels))
  canProvision(c, n): >
    classOf(c).provisioner != 'kubernetes.io/no-provisioner' && allowsTopology(classOf(c), n) &&
    hasCapacity(c, n)

  # These functions serve Reserve and PreBind. If another pod with the same claim has assumed an
  # object, the version of that assumption is the informer's.
  chosenNames(): "[''] + chosenVolumes.map(pv, pv.metadata.name)"
  listed(c): persistentVolumeClaims.named(c.metadata.namespace, c.metadata.name)
  listedVolume(pv): persistentVolumes.named(pv.metadata.name)
  claimFor(pv): persistentVolumeClaims.named(pv.spec.claimRef.namespace, pv.spec.claimRef.name)
  timeout(): "has(args.bindTimeoutSeconds) ? args.bindTimeoutSeconds : 600"

  # True if the driver's capacity can keep the pod from a node. `defects` replaces the second.
  provisions(driver): volumes().exists(v, classOf(listedClaim(v)).provisioner == driver.metadata.name)
  dependsOn(driver): provisions(driver)

unsupported:
  more than four claims that compete for volumes: size(volumes()) > 4 && size(toMatch()) > 4
  equal volumes that only one of a pod's claims can tell apart: >
    size(volumes()) > 1 &&
    toMatch().exists(v, toMatch().exists(w, v.name != w.name && tieMatters(claimOf(v), claimOf(w))))
  two volumes that are reserved for one claim: >
    toMatch().exists(v, size(candidates(claimOf(v)).filter(pv, has(pv.spec.claimRef))) >
                        size(volumes().filter(w, claimNameOf(pod, w) == claimNameOf(pod, v))))

preFilter:
  # These rules model podHasPVCs, which reads the lister.
  - each: v
    of: volumes()
    rules:
      - name: claim-missing
        reject: listedClaim(v) == null
        code: UnschedulableAndUnresolvable
      - name: claim-lost
        reject: listedClaim(v).status.phase == 'Lost'
        code: UnschedulableAndUnresolvable
      - name: claim-terminating
        reject: terminating(listedClaim(v))
        code: UnschedulableAndUnresolvable
      - name: foreign-claim
        reject: isForeign(v, listedClaim(v))
        code: UnschedulableAndUnresolvable
  - name: claim-not-cached
    reject: volumes().exists(v, claimOf(v) == null || isForeign(v, claimOf(v)))
    code: Error
  - name: claim-unbound
    reject: volumes().exists(v, !isBound(claimOf(v)) && !isDelayed(claimOf(v)))
    code: UnschedulableAndUnresolvable

filter:
  # These rules model FindPodVolumes.
  - each: c
    of: volumes().map(v, claimOf(v)).filter(c, isBound(c))
    rules:
      - name: volume-missing
        reject: cachedVolumes.named(c.spec.volumeName) == null
        code: UnschedulableAndUnresolvable
      - name: volume-node-affinity
        reject: "!attaches(cachedVolumes.named(c.spec.volumeName), node)"
        code: UnschedulableAndUnresolvable
  - each: v
    of: delayed()
    rules:
      - name: other-node-selected
        reject: hasSelectedNode(claimOf(v)) && selectedNode(claimOf(v)) != node.metadata.name
        code: UnschedulableAndUnresolvable
      - name: no-volume
        reject: "!canProvision(claimOf(v), node) && !isMatched(v, node)"
        code: UnschedulableAndUnresolvable

preBind:
  - name: all-bound
    skip: size(chosenVolumes) + size(claimsToProvision) == 0
  # The other rules model checkBindings, which PreBind polls after its writes.
  - {name: node-or-pod-gone, reject: node == null || podIsGone, code: Error}
  - each: pv
    of: chosenVolumes
    rules:
      - name: volume-taken-away
        reject: >
          claimFor(pv) == null || !has(listedVolume(pv).spec.claimRef.uid) ||
          !attaches(listedVolume(pv), node)
        code: Error
      - {name: binding, wait: "!isBound(claimFor(pv))", seconds: timeout()}
  - each: c
    of: claimsToProvision.map(c, listed(c))
    rules:
      - name: provisioning-failed
        reject: selectedNode(c) != node.metadata.name
        code: Error
      - name: volume-node-affinity
        reject: "!attaches(persistentVolumes.named(c.spec.volumeName), node)"
        code: Error
      - name: provisioning
        wait: "!isBound(c) || persistentVolumes.named(c.spec.volumeName) == null"
        seconds: timeout()

effects:
  # These effects model AssumePodVolumes.
  reserve:
    - each: v
      of: "[turn1(), turn2(), turn3(), turn4()].filter(v, v != null)"
      do:
        - choose: match
          of: best(v, node, chosenNames())
          when: size(best(v, node, chosenNames())) > 0
          do:
            - each: pv
              of: match
              do:
                - {assume: "has(pv.spec.claimRef.uid) ? listedVolume(pv) : pv", in: volumesAsRead}
                - when: "!has(pv.spec.claimRef)"
                  assume: pv
                  in: cachedVolumes
                  set: {metadata: {annotations: {pv.kubernetes.io/bound-by-controller: "'yes'"}}}
                - assume: cachedVolumes.named(pv.metadata.name)
                  in: cachedVolumes
                  set:
                    spec:
                      claimRef:
                        apiVersion: "'v1'"
                        kind: "'PersistentVolumeClaim'"
                        namespace: pod.metadata.namespace
                        name: claimNameOf(pod, v)
                        uid: claimOf(v).metadata.uid
                - {assume: cachedVolumes.named(pv.metadata.name), in: chosenVolumes}
    - each: c
      of: >
        delayed().map(v, claimOf(v)).distinct()
          .filter(c, !chosenVolumes.exists(pv, isReservedFor(pv, c)))
      do:
        - {assume: "hasSelectedNode(c) ? listed(c) : c", in: claimsToProvision}
        - assume: c
          in: cachedClaims
          set: &selected
            metadata: {annotations: {volume.kubernetes.io/selected-node: node.metadata.name}}
  # These effects model bindAPIUpdate. An update fails if the object has changed since it was read.
  preBind:
    - each: pv
      of: chosenVolumes
      do:
        - write: pv
          failIf: stored != volumesAsRead.named(pv.metadata.name)
          set:
            metadata: {annotations: pv.metadata.annotations}
            spec: {claimRef: pv.spec.claimRef}
    - each: c
      of: claimsToProvision
      do:
        - {write: c, failIf: stored != c, set: *selected}
  # These effects model RevertAssumedPodVolumes, which undoes no write.
  unreserve:
    - each: pv
      of: chosenVolumes
      do:
        - {restore: pv, in: cachedVolumes}
    - each: c
      of: claimsToProvision
      do:
        - {restore: c, in: cachedClaims}

events:
  # This hint models isSchedulableAfterStorageClassChange. It does not ask whose class it is.
  - resource: StorageClass
    actions: [Add, Update]
    queue: old == null || old.allowedTopologies != new.allowedTopologies
  # This hint models isSchedulableAfterPersistentVolumeClaimChange.
  - resource: PersistentVolumeClaim
    actions: [Add, Update]
    queue: >
      new.metadata.namespace == pod.metadata.namespace &&
      volumes().exists(v, claimNameOf(pod, v) == new.metadata.name)
  - {resource: PersistentVolume, actions: [Add, Update]}
  - {resource: Node, actions: [Add, UpdateNodeLabel]}
  # This hint models isSchedulableAfterCSINodeChange.
  - resource: CSINode
    actions: [Add, Update]
    queue: old == null || migratedPlugins(old) != migratedPlugins(new)
  # This hint models isSchedulableAfterCSIDriverChange.
  - resource: CSIDriver
    actions: [Update]
    queue: old.spec.storageCapacity && !new.spec.storageCapacity && dependsOn(old)
  # This hint models isSchedulableAfterCSIStorageCapacityChange.
  - resource: CSIStorageCapacity
    actions: [Add, Update]
    queue: old == null || (hasLimit(new) && (!hasLimit(old) || limitOf(old) < limitOf(new)))
  # Upstream lacks the remaining registrations, which are proposed fixes. The deletion of an assumed
  # pod is the event that follows Unreserve.
  - name: unreserved
    resource: Pod
    actions: [Delete]
    queue: placed(old) && old.spec.volumes.exists(v, usesClaim(v))
  - name: deletedDrivers
    resource: CSIDriver
    actions: [Delete]
    queue: old.spec.storageCapacity && provisions(old)
  - name: reservedVolumes
    resource: PersistentVolume
    actions: [Delete]
    queue: has(old.spec.claimRef)
  - name: migrations
    resource: CSINode
    actions: [Delete]
    queue: migratedPlugins(old) != ''

defects:
  # A listener of its own fills each cache, so an event can reach the queue before the cache.
  B57:
    sources: {cachedVolumes: listener, cachedClaims: listener}
  # Unreserve frees an assumed volume or a selected node, and no event that the plugin registers for
  # follows.
  N47:
    events: {unreserved: []}
  # The CSIDriver hint looks at the pod's inline volumes, which Filter does not read.
  N48:
    functions:
      dependsOn(driver): pod.spec.volumes.exists(v, v.csi.driver == driver.metadata.name)
  # The plugin does not register for the deletion of a CSIDriver, which ends capacity tracking.
  N49:
    events: {deletedDrivers: []}
  # The plugin does not register for the deletion of a volume, although one that is reserved for a
  # claim hides the others.
  N50:
    events: {reservedVolumes: []}
  # The plugin does not register for the deletion of a CSINode, which ends translation.
  N51:
    events: {migrations: []}
