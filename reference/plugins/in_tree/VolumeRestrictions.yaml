# Models pkg/scheduler/framework/plugins/volumerestrictions/volume_restrictions.go. The plugin
# ignores ephemeral volumes, in the pod and in other pods.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: VolumeRestrictions
description: Keeps two pods from using a disk or a claim that only one of them may use.
releases: 1.34..
applies: pod.spec.volumes.exists(v, has(v.persistentVolumeClaim) || isDisk(v))
functions:
  # These functions model isVolumeConflict, for two inline volumes `v` and `w`.
  isDisk(v): has(v.gcePersistentDisk) || has(v.awsElasticBlockStore) || has(v.rbd) || has(v.iscsi)
  poolOf(rbd): "has(rbd.pool) ? rbd.pool : 'rbd'"
  clash(v, w): >
    (has(v.gcePersistentDisk) && has(w.gcePersistentDisk) &&
     v.gcePersistentDisk.pdName == w.gcePersistentDisk.pdName &&
     !(v.gcePersistentDisk.readOnly && w.gcePersistentDisk.readOnly)) ||
    (has(v.awsElasticBlockStore) && has(w.awsElasticBlockStore) &&
     v.awsElasticBlockStore.volumeID == w.awsElasticBlockStore.volumeID) ||
    (has(v.iscsi) && has(w.iscsi) && v.iscsi.iqn == w.iscsi.iqn &&
     !(v.iscsi.readOnly && w.iscsi.readOnly)) ||
    (has(v.rbd) && has(w.rbd) && v.rbd.image == w.rbd.image && poolOf(v.rbd) == poolOf(w.rbd) &&
     v.rbd.monitors.exists(m, m in w.rbd.monitors) && !(v.rbd.readOnly && w.rbd.readOnly))
  clashesWith(p): pod.spec.volumes.exists(v, isDisk(v) && p.spec.volumes.exists(w, clash(v, w)))

  # `exclusive` lists the pod's claims with the access mode ReadWriteOncePod
  # (readWriteOncePodPVCsForPod).
  claimNames(p): >
    p.spec.volumes.filter(v, has(v.persistentVolumeClaim)).map(v, v.persistentVolumeClaim.claimName)
  claimNamed(name): persistentVolumeClaims.named(pod.metadata.namespace, name)
  exclusive(): claimNames(pod).filter(name, 'ReadWriteOncePod' in claimNamed(name).spec.accessModes)
  isNeighbour(p): p.metadata.namespace == pod.metadata.namespace
  uses(p, name): isNeighbour(p) && name in claimNames(p)
  isTaken(): exclusive().exists(name, pods.exists(p, uses(p, name)))
  conflicts(): isTaken()
  # Upstream keeps a count instead. PreFilter counts the exclusive claims that are in use
  # (calPreFilterState), and AddPod and RemovePod move that count (conflictingPVCRefCountForPod).
  podsAtPreFilter(): >
    pods.filter(p, !addedPods.exists(a, a.metadata.uid == p.metadata.uid)) + removedPods
  mentions(others): sum(others.map(p, size(claimNames(p).filter(name, name in exclusive()))))
  count(): >
    size(exclusive().distinct().filter(name, podsAtPreFilter().exists(p, uses(p, name)))) +
    mentions(addedPods) - mentions(removedPods)
  freesDisk(p): clashesWith(p)

preFilter:
  - name: claim-missing
    reject: claimNames(pod).exists(name, claimNamed(name) == null)
    code: UnschedulableAndUnresolvable
  - name: skip
    skip: "!pod.spec.volumes.exists(v, isDisk(v)) && !isTaken()"

filter:
  - name: disk-in-use
    reject: podsOn(node).exists(p, clashesWith(p))
    code: Unschedulable
  - name: claim-in-use
    reject: conflicts()
    code: Unschedulable

events:
  # This hint models isSchedulableAfterAssignedPodDeleted.
  - name: holders
    resource: Pod
    actions: [Delete]
    queue: freesDisk(old) || claimNames(pod).exists(name, uses(old, name))
  - {resource: Node, actions: [Add]}
  # This hint models isSchedulableAfterPersistentVolumeClaimAdded.
  - resource: PersistentVolumeClaim
    actions: [Add]
    queue: isNeighbour(new) && new.metadata.name in claimNames(pod)
  # Upstream lacks this registration, which is a proposed fix. The pods of a deleted node leave the
  # snapshot with it.
  - {name: deletedNodes, resource: Node, actions: [Delete]}

history:
  - releases: 1.37..
    resources: {holders: AssignedPod}

defects:
  # The hint ignores a pod of another namespace, although disks clash across namespaces.
  N45:
    functions:
      freesDisk(p): isNeighbour(p) && clashesWith(p)
  # AddPod and RemovePod take a claim of the same name in another namespace for the pod's own.
  N46:
    functions:
      conflicts(): size(exclusive()) > 0 && count() > 0
  # The plugin does not register for the deletion of a node, on which a pod may use the claim.
  N56:
    events: {deletedNodes: []}
