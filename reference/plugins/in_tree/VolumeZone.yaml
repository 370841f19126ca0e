# Models pkg/scheduler/framework/plugins/volumezone/volume_zone.go. The plugin ignores ephemeral
# volumes. Upstream's function names are those of 1.37.
apiVersion: schedcheck/v1
kind: Plugin
name: VolumeZone
description: Keeps a pod in the zones and regions that the labels of its volumes name.
releases: 1.34..
applies: pod.spec.volumes.exists(v, has(v.persistentVolumeClaim))
functions:
  claimNames(): >
    pod.spec.volumes.filter(v, has(v.persistentVolumeClaim)).map(v, v.persistentVolumeClaim.claimName)
  claimNamed(name): persistentVolumeClaims.named(pod.metadata.namespace, name)
  volumeOf(name): persistentVolumes.named(claimNamed(name).spec.volumeName)

  # These functions model getPVTopologies. The value of a label is a set, and one with an empty
  # member is ignored.
  topologyKeys(): >
    ['failure-domain.beta.kubernetes.io/zone', 'failure-domain.beta.kubernetes.io/region',
     'topology.kubernetes.io/zone', 'topology.kubernetes.io/region']
  zones(v, key): "v.metadata.labels[key].contains('____') ? '' : v.metadata.labels[key]"
  # If a node lacks a beta label, the label that replaced it stands in (translateToGALabel).
  keyOn(n, key): >
    key in n.metadata.labels ? key :
    key == 'failure-domain.beta.kubernetes.io/zone' ? 'topology.kubernetes.io/zone' :
    key == 'failure-domain.beta.kubernetes.io/region' ? 'topology.kubernetes.io/region' : key
  reaches(v, n): >
    topologyKeys().all(key, zones(v, key) == '' ||
                            inZoneSet(zones(v, key), n.metadata.labels[keyOn(n, key)]))

preFilter:
  # These rules model getPVbyPod. A claim without a volume is passed over if it waits for its first
  # consumer.
  - each: name
    of: claimNames()
    rules:
      - name: claim-missing
        reject: claimNamed(name) == null
        code: UnschedulableAndUnresolvable
      - name: claim-unbound
        reject: "!has(claimNamed(name).spec.volumeName) && !waitsForConsumer(storageClasses.named(storageClassOf(claimNamed(name))))"
        code: UnschedulableAndUnresolvable
      - name: volume-missing
        reject: has(claimNamed(name).spec.volumeName) && volumeOf(name) == null
        code: UnschedulableAndUnresolvable
  - name: skip
    skip: claimNames().all(name, topologyKeys().all(key, zones(volumeOf(name), key) == ''))

filter:
  # A node that has none of the labels is accepted, since a cluster of one zone may not set them.
  - name: volume-zone
    reject: >
      topologyKeys().exists(key, key in node.metadata.labels) &&
      !claimNames().all(name, reaches(volumeOf(name), node))
    code: UnschedulableAndUnresolvable

events:
  # This hint models isSchedulableAfterStorageClassAdded.
  - resource: StorageClass
    actions: [Add]
    queue: waitsForConsumer(new)
  - {resource: Node, actions: [Add, UpdateNodeLabel]}
  # This hint models isSchedulableAfterPersistentVolumeClaimChange.
  - resource: PersistentVolumeClaim
    actions: [Add, Update]
    queue: new.metadata.namespace == pod.metadata.namespace && new.metadata.name in claimNames()
  # isSchedulableAfterPersistentVolumeChange does not ask whose volume it is.
  - resource: PersistentVolume
    actions: [Add, Update]
    queue: old == null || topologyKeys().exists(key, zones(old, key) != zones(new, key))
