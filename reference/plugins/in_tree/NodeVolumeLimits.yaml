apiVersion: schedcheck/v1
kind: Plugin
name: NodeVolumeLimits
description: Keeps the volumes that a node attaches within the limits of its CSI drivers.
functions:
  claimed(v): has(v.persistentVolumeClaim) || has(v.ephemeral)
  claimName(p, v): >
    has(v.ephemeral) ? p.metadata.name + '-' + v.name : v.persistentVolumeClaim.claimName
  claims(p): p.spec.volumes.filter(v, claimed(v))
  claimOf(p, v): persistentVolumeClaims.named(p.metadata.namespace, claimName(p, v))
  foreign(p, v): >
    has(v.ephemeral) && claimOf(p, v) != null &&
    !claimOf(p, v).metadata.ownerReferences.exists(o, o.controller && o.uid == p.metadata.uid)

  # In-tree disks count against the CSI driver that they were migrated to. Their ids are compared
  # as written, whereas 1.34 translates them first, so that two spellings can be one disk.
  inTreePlugin(v): >
    has(v.awsElasticBlockStore) ? 'kubernetes.io/aws-ebs' :
    has(v.gcePersistentDisk) ? 'kubernetes.io/gce-pd' :
    has(v.azureDisk) ? 'kubernetes.io/azure-disk' :
    has(v.cinder) ? 'kubernetes.io/cinder' :
    has(v.portworxVolume) ? 'kubernetes.io/portworx-volume' : ''
  inTreeHandle(v): >
    has(v.awsElasticBlockStore) ? v.awsElasticBlockStore.volumeID :
    has(v.gcePersistentDisk) ? v.gcePersistentDisk.pdName :
    has(v.azureDisk) ? v.azureDisk.diskURI :
    has(v.cinder) ? v.cinder.volumeID : v.portworxVolume.volumeID
  driverFor(plugin): >
    plugin == 'kubernetes.io/aws-ebs' ? 'ebs.csi.aws.com' :
    plugin == 'kubernetes.io/gce-pd' ? 'pd.csi.storage.gke.io' :
    plugin == 'kubernetes.io/azure-disk' ? 'disk.csi.azure.com' :
    plugin == 'kubernetes.io/cinder' ? 'cinder.csi.openstack.org' :
    plugin == 'kubernetes.io/portworx-volume' ? 'pxd.portworx.com' : plugin
  migrations(csi): csi.metadata.annotations['storage.alpha.kubernetes.io/migrated-plugins']
  alwaysMigrated(plugin): plugin != 'kubernetes.io/portworx-volume'
  driverOn(csi, plugin): >
    driverFor(plugin) == plugin || alwaysMigrated(plugin) || migrations(csi).contains(plugin)
      ? driverFor(plugin) : ''
  attachable(p): p.spec.volumes.filter(v, claimed(v) || inTreePlugin(v) != '')

  # A claim with no volume yet stands for one volume of its class's provisioner.
  volumeOf(c): persistentVolumes.named(c.spec.volumeName)
  classOf(c): >
    'volume.beta.kubernetes.io/storage-class' in c.metadata.annotations
      ? c.metadata.annotations['volume.beta.kubernetes.io/storage-class'] : c.spec.storageClassName
  claimDriver(csi, c): >
    volumeOf(c) == null ? driverOn(csi, storageClasses.named(classOf(c)).provisioner) :
    has(volumeOf(c).spec.csi) ? volumeOf(c).spec.csi.driver : driverOn(csi, inTreePlugin(volumeOf(c).spec))
  claimHandle(c): >
    volumeOf(c) == null ? 'claim ' + c.metadata.namespace + '/' + c.metadata.name :
    has(volumeOf(c).spec.csi) ? volumeOf(c).spec.csi.volumeHandle : inTreeHandle(volumeOf(c).spec)
  driverOf(p, v, csi): "claimed(v) ? claimDriver(csi, claimOf(p, v)) : driverOn(csi, inTreePlugin(v))"
  handleOf(p, v): "claimed(v) ? claimHandle(claimOf(p, v)) : inTreeHandle(v)"
  handles(p, csi, driver): p.spec.volumes.filter(v, driverOf(p, v, csi) == driver).map(v, handleOf(p, v))
  hasDriver(csi): pod.spec.volumes.exists(v, driverOf(pod, v, csi) != '')

  # For a pod with no volumes it names nothing, so a check derives no change to a CSINode.
  csiOf(n): "csiNodes.named(size(attachable(pod)) > 0 ? n.metadata.name : '')"
  limited(csi): csi.spec.drivers.filter(d, has(d.allocatable.count))
  inUse(n, driver): podsOn(n).map(p, handles(p, csiOf(n), driver)).flatten()
  attachments(n, driver): >
    volumeAttachments.filter(a, a.spec.nodeName == n.metadata.name && a.spec.attacher == driver)
      .map(a, persistentVolumes.named(a.spec.source.persistentVolumeName))
      .filter(v, has(v.spec.csi)).map(v, v.spec.csi.volumeHandle)
  needed(n, driver): handles(pod, csiOf(n), driver).distinct().filter(h, !(h in inUse(n, driver)))

  limit(csi, driver): sum(csi.spec.drivers.filter(d, d.name == driver).map(d, d.allocatable.count))
  raised(before, after): after.spec.drivers.exists(d, d.allocatable.count > limit(before, d.name))
  lifted(before, after): >
    limited(before).exists(d, !limited(after).exists(e, e.name == d.name)) ||
    migrations(before) != migrations(after)
  freedBy(v): claimed(v)
  mounts(c): >
    c.metadata.namespace == pod.metadata.namespace &&
    claims(pod).exists(v, claimName(pod, v) == c.metadata.name)
  failsWithoutClaim(): "false"
preFilter:
  - name: skip
    skip: size(attachable(pod)) == 0
filter:
  - each: v
    of: claims(pod)
    rules:
      - name: claim-missing
        reject: claimOf(pod, v) == null && failsWithoutClaim()
        code: Error
      - name: claim-missing
        reject: claimOf(pod, v) == null
        code: UnschedulableAndUnresolvable
      - name: foreign-claim
        reject: foreign(pod, v)
        code: Error
  - name: foreign-claim
    reject: >
      size(limited(csiOf(node))) > 0 && hasDriver(csiOf(node)) &&
      podsOn(node).exists(p, claims(p).exists(v, foreign(p, v)))
    code: Error
  - each: d
    of: limited(csiOf(node))
    rules:
      - name: volume-limit
        reject: >
          size(needed(node, d.name)) > 0 &&
          size(needed(node, d.name)) + size((inUse(node, d.name) + attachments(node, d.name)).distinct()) >
            d.allocatable.count
        code: Unschedulable
events:
  - resource: CSINode
    actions: [Add]
  - name: drivers
    resource: CSINode
    actions: [Update]
    queue: raised(old, new) || lifted(old, new)
  - resource: Pod
    actions: [Delete]
    queue: holdsRoom(old) && size(attachable(old)) > 0
  - name: newClaims
    resource: PersistentVolumeClaim
    actions: [Add]
    queue: mounts(new)
  - name: attachments
    resource: VolumeAttachment
    actions: [Delete]
    queue: pod.spec.volumes.exists(v, freedBy(v) || driverFor(inTreePlugin(v)) == old.spec.attacher)
  # A volume that the node has in use already costs the pod nothing.
  - {name: sharers, resource: Pod, actions: [Add]}
  - {name: nodes, resource: Node, actions: [Add]}
  - {name: limits, resource: CSINode, actions: [Delete]}
  - {name: claims, resource: PersistentVolumeClaim, actions: [All]}
  - {name: volumes, resource: PersistentVolume, actions: [All]}
  - {name: classes, resource: StorageClass, actions: [All]}
history:
  - releases: ..1.24
    functions:
      driverOf(p, v, csi): "claimed(v) ? claimDriver(csi, claimOf(p, v)) : ''"
  - releases: ..1.25
    functions:
      alwaysMigrated(plugin): "false"
  - releases: "1.26"
    functions:
      alwaysMigrated(plugin): plugin == 'kubernetes.io/cinder'
  - releases: "1.27"
    functions:
      alwaysMigrated(plugin): plugin != 'kubernetes.io/portworx-volume' && plugin != 'kubernetes.io/gce-pd'
  - {releases: ..1.27, without: [skip]}
  - releases: ..1.29
    functions:
      failsWithoutClaim(): "true"
    events: {newClaims: []}
  - {releases: ..1.30, unhinted: true}
  - releases: ..1.31
    functions:
      attachments(n, driver): "[driver].filter(d, false)"
    events: {attachments: []}
defects:
  N03:
    events: {nodes: []}
  N04:
    functions:
      lifted(before, after): "false"
    events: {limits: []}
  N05:
    events: {claims: [], volumes: [], classes: []}
  N06:
    functions:
      freedBy(v): has(v.persistentVolumeClaim)
  N24:
    events: {sharers: []}
  N34:
    events: {drivers: []}
  S13:
    functions:
      mounts(c): "true"
  B59:
    events: {attachments: []}
