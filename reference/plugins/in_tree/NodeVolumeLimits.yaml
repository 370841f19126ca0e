# Models pkg/scheduler/framework/plugins/nodevolumelimits/csi.go, where the plugin's type is
# CSILimits. The check that the driver is installed on the node (checkCSIDriverOnNode) is not
# modelled.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: NodeVolumeLimits
description: Keeps the volumes that a node attaches within the limits of its CSI drivers.
functions:
  # These functions find the PersistentVolumeClaim of a volume `v` of a pod `p`, as
  # filterAttachableVolumes does.
  claims(p): p.spec.volumes.filter(v, usesClaim(v))
  claimOf(p, v): persistentVolumeClaims.named(p.metadata.namespace, claimNameOf(p, v))
  # True if the claim of an ephemeral volume exists but the pod does not own it
  # (ephemeral.VolumeIsForPod).
  foreign(p, v): has(v.ephemeral) && claimOf(p, v) != null && !isControlledBy(claimOf(p, v), p)

  # These functions model checkAttachableInlineVolume. An in-tree disk counts against the CSI driver
  # that its plugin was migrated to.
  inTreePlugin(v): >
    has(v.awsElasticBlockStore) ? 'kubernetes.io/aws-ebs' :
    has(v.gcePersistentDisk) ? 'kubernetes.io/gce-pd' :
    has(v.azureDisk) ? 'kubernetes.io/azure-disk' :
    has(v.cinder) ? 'kubernetes.io/cinder' :
    has(v.portworxVolume) ? 'kubernetes.io/portworx-volume' : ''
  # The handle is what the translation to CSI makes of the disk. `zone` is that of a
  # PersistentVolume. For a regional disk upstream has the region, which tells the same disks apart.
  ebsVolume(id): "id.startsWith('aws://') ? basename(id) : id"
  zoneOf(labels): >
    labels['failure-domain.beta.kubernetes.io/zone'] != ''
      ? labels['failure-domain.beta.kubernetes.io/zone'] : labels['topology.kubernetes.io/zone']
  inTreeHandle(v, zone): >
    has(v.awsElasticBlockStore) ? ebsVolume(v.awsElasticBlockStore.volumeID) :
    has(v.gcePersistentDisk) ? 'projects/UNSPECIFIED/zones/' + (zone == '' ? 'UNSPECIFIED' : zone) +
                               '/disks/' + v.gcePersistentDisk.pdName :
    has(v.azureDisk) ? v.azureDisk.diskURI :
    has(v.cinder) ? v.cinder.volumeID : v.portworxVolume.volumeID
  driverFor(plugin): >
    plugin == 'kubernetes.io/aws-ebs' ? 'ebs.csi.aws.com' :
    plugin == 'kubernetes.io/gce-pd' ? 'pd.csi.storage.gke.io' :
    plugin == 'kubernetes.io/azure-disk' ? 'disk.csi.azure.com' :
    plugin == 'kubernetes.io/cinder' ? 'cinder.csi.openstack.org' :
    plugin == 'kubernetes.io/portworx-volume' ? 'pxd.portworx.com' : plugin
  # These three model isCSIMigrationOn in utils.go, where `csi` is the node's CSINode. `driverOn` is
  # the driver that a plugin's volumes count against on that node, or '' if they do not count.
  migrations(csi): csi.metadata.annotations['storage.alpha.kubernetes.io/migrated-plugins']
  alwaysMigrated(plugin): "true"
  driverOn(csi, plugin): >
    driverFor(plugin) == plugin || alwaysMigrated(plugin) || migrations(csi).contains(plugin)
      ? driverFor(plugin) : ''
  attachable(p): p.spec.volumes.filter(v, usesClaim(v) || inTreePlugin(v) != '')

  # These functions model getCSIDriverInfo, which gives the driver and the volume handle of a claim
  # `c`. A claim that has no volume yet counts as one volume of its StorageClass's provisioner
  # (getCSIDriverInfoFromSC).
  volumeOf(c): persistentVolumes.named(c.spec.volumeName)
  claimDriver(csi, c): >
    volumeOf(c) == null ? driverOn(csi, storageClasses.named(storageClassOf(c)).provisioner) :
    has(volumeOf(c).spec.csi) ? volumeOf(c).spec.csi.driver : driverOn(csi, inTreePlugin(volumeOf(c).spec))
  claimHandle(c): >
    volumeOf(c) == null ? 'claim ' + c.metadata.namespace + '/' + c.metadata.name :
    has(volumeOf(c).spec.csi) ? volumeOf(c).spec.csi.volumeHandle
                              : inTreeHandle(volumeOf(c).spec, zoneOf(volumeOf(c).metadata.labels))
  driverOf(p, v, csi): "usesClaim(v) ? claimDriver(csi, claimOf(p, v)) : driverOn(csi, inTreePlugin(v))"
  handleOf(p, v): "usesClaim(v) ? claimHandle(claimOf(p, v)) : inTreeHandle(v, '')"
  handles(p, csi, driver): p.spec.volumes.filter(v, driverOf(p, v, csi) == driver).map(v, handleOf(p, v))
  hasDriver(csi): pod.spec.volumes.exists(v, driverOf(pod, v, csi) != '')

  # This is the node's CSINode. For a pod without volumes it looks up no name, so that `check`
  # derives no change to a CSINode for such a pod.
  csiOf(n): "csiNodes.named(size(attachable(pod)) > 0 ? n.metadata.name : '')"
  # These are the drivers that have a limit on the node (getVolumeLimits).
  limited(csi): csi.spec.drivers.filter(d, has(d.allocatable.count))
  # `inUse` lists the handles that the node's pods use, and `attachments` the handles that have a
  # VolumeAttachment to the node (getNodeVolumeAttachmentInfo). `needed` lists the pod's handles
  # that no pod on the node uses yet.
  inUse(n, driver): podsOn(n).map(p, handles(p, csiOf(n), driver)).flatten()
  attachments(n, driver): >
    volumeAttachments.filter(a, a.spec.nodeName == n.metadata.name && a.spec.attacher == driver)
      .map(a, persistentVolumes.named(a.spec.source.persistentVolumeName))
      .filter(v, has(v.spec.csi)).map(v, v.spec.csi.volumeHandle)
  needed(n, driver): handles(pod, csiOf(n), driver).distinct().filter(h, !(h in inUse(n, driver)))

  # The functions from here to `mounts` are parts of the hints. `raised` is true if a driver's limit
  # has risen. `lifted` is true if a limit was removed, or if the set of migrated plugins has
  # changed.
  limit(csi, driver): sum(csi.spec.drivers.filter(d, d.name == driver).map(d, d.allocatable.count))
  raised(before, after): after.spec.drivers.exists(d, d.allocatable.count > limit(before, d.name))
  lifted(before, after): >
    limited(before).exists(d, !limited(after).exists(e, e.name == d.name)) ||
    migrations(before) != migrations(after)
  # True if deleting a VolumeAttachment of any driver may free a slot for the volume.
  freedBy(v): usesClaim(v)
  # True if the pod uses the claim.
  mounts(c): >
    c.metadata.namespace == pod.metadata.namespace &&
    claims(pod).exists(v, claimNameOf(pod, v) == c.metadata.name)
  # `history` makes this true for the releases in which a missing claim is an Error.
  failsWithoutClaim(): "false"

preFilter:
  # PreFilter returns Skip for a pod that has no volume that could count against a limit.
  - name: skip
    skip: size(attachable(pod)) == 0

filter:
  # Filter first calls filterAttachableVolumes for the pod itself, which fails if a claim is missing
  # or belongs to another owner.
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
  # Filter then calls filterAttachableVolumes for the pods on the node, unless the node has no
  # limits or the pod has no volume with a driver. That call skips a missing claim, but it also
  # fails for a claim of another owner.
  - name: foreign-claim
    reject: >
      size(limited(csiOf(node))) > 0 && hasDriver(csiOf(node)) &&
      podsOn(node).exists(p, claims(p).exists(v, foreign(p, v)))
    code: Error
  # Last, Filter compares the number of volumes with the limit, for each driver of which the pod
  # adds a volume.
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
  # EventsToRegister lists this event without a hint.
  - resource: CSINode
    actions: [Add]
  # This hint models isSchedulableAfterCSINodeUpdated. Upstream checks only `raised`, and `lifted`
  # is a proposed fix.
  - name: drivers
    resource: CSINode
    actions: [Update]
    queue: raised(old, new) || lifted(old, new)
  # isSchedulableAfterAssignedPodDeleted requeues the pod if the deleted pod had a volume that could
  # count.
  - resource: Pod
    actions: [Delete]
    queue: holdsRoom(old) && size(attachable(old)) > 0
  # isSchedulableAfterPVCAdded requeues the pod if it uses the new claim.
  - name: newClaims
    resource: PersistentVolumeClaim
    actions: [Add]
    queue: mounts(new)
  # isSchedulableAfterVolumeAttachmentDeleted requeues the pod if it has a claim, or an in-tree disk
  # of the attachment's driver.
  - name: attachments
    resource: VolumeAttachment
    actions: [Delete]
    queue: pod.spec.volumes.exists(v, freedBy(v) || driverFor(inTreePlugin(v)) == old.spec.attacher)
  # Upstream lacks the remaining registrations, which are proposed fixes. A new assigned pod can
  # help because a volume that is already in use on the node takes no further slot.
  - {name: sharers, resource: Pod, actions: [Add]}
  - {name: nodes, resource: Node, actions: [Add]}
  - {name: limits, resource: CSINode, actions: [Delete]}
  - {name: claims, resource: PersistentVolumeClaim, actions: [All]}
  - {name: volumes, resource: PersistentVolume, actions: [All]}
  - {name: classes, resource: StorageClass, actions: [All]}

history:
  # These releases do not count an in-tree disk that the pod names inline.
  - releases: ..1.24
    functions:
      driverOf(p, v, csi): "usesClaim(v) ? claimDriver(csi, claimOf(p, v)) : ''"
  # The next four entries say which in-tree plugins count as migrated even if the CSINode's
  # annotation does not list them.
  - releases: 1.28..1.35
    functions:
      alwaysMigrated(plugin): plugin != 'kubernetes.io/portworx-volume'
  - releases: ..1.25
    functions:
      alwaysMigrated(plugin): "false"
  - releases: "1.26"
    functions:
      alwaysMigrated(plugin): plugin == 'kubernetes.io/cinder'
  - releases: "1.27"
    functions:
      alwaysMigrated(plugin): plugin != 'kubernetes.io/portworx-volume' && plugin != 'kubernetes.io/gce-pd'
  # PreFilter does not return Skip in these releases.
  - {releases: ..1.27, without: [skip]}
  # In these releases a missing claim is an Error, and the plugin does not register for new claims.
  - releases: ..1.29
    functions:
      failsWithoutClaim(): "true"
    events: {newClaims: []}
  # These releases have no QueueingHintFn for this plugin.
  - {releases: ..1.30, unhinted: true}
  # These releases do not count VolumeAttachments. The expression is an empty list of strings.
  - releases: ..1.31
    functions:
      attachments(n, driver): "[driver].filter(d, false)"
    events: {attachments: []}

defects:
  # The plugin does not register for new nodes, although a node without a CSINode has no limit.
  N03:
    events: {nodes: []}
  # The plugin misses a limit that is removed, whether the CSINode is updated or deleted.
  N04:
    functions:
      lifted(before, after): "false"
    events: {limits: []}
  # The plugin does not register for changes to claims, volumes and classes, although they decide
  # which driver a volume counts against.
  N05:
    events: {claims: [], volumes: [], classes: []}
  # The VolumeAttachment hint ignores ephemeral volumes.
  N06:
    functions:
      freedBy(v): has(v.persistentVolumeClaim)
  # The plugin does not register for a new assigned pod, which may use the same volumes as the pod.
  N24:
    events: {sharers: []}
  # The plugin does not register for CSINode updates, so it misses a limit that rises.
  N34:
    events: {drivers: []}
  # The claim hint requeues the pod for every new claim.
  S13:
    functions:
      mounts(c): "true"
  # The plugin counts VolumeAttachments, but does not register for their deletion.
  B59:
    events: {attachments: []}
