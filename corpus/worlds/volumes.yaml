apiVersion: schedcheck/v1
kind: World
name: volumes
description: >
  Pod p needs a volume on a node whose driver allows only one, and another volume is already
  attached.
bound: 2
faults: []
config:
  profiles:
    - plugins:
        multiPoint: {disabled: [{name: VolumeBinding}, {name: VolumeRestrictions}, {name: VolumeZone}]}
objects:
  - kind: Node
    metadata: {name: n1}
    status: {allocatable: {cpu: 1, pods: 10}}
  - {kind: CSINode, metadata: {name: n1}, spec: {drivers: [{name: d, allocatable: {count: 1}}]}}
  - {kind: PersistentVolume, metadata: {name: old}, spec: {csi: {driver: d, volumeHandle: old}}}
  - {kind: PersistentVolume, metadata: {name: data}, spec: {csi: {driver: d, volumeHandle: data}}}
  - kind: VolumeAttachment
    metadata: {name: old}
    spec: {attacher: d, nodeName: n1, source: {persistentVolumeName: old}}
  - kind: PersistentVolumeClaim
    metadata:
      name: p-data
      ownerReferences: [{apiVersion: v1, kind: Pod, name: p, uid: p, controller: true}]
    spec: {volumeName: data}
  - kind: Pod
    metadata: {name: p, uid: p}
    spec:
      volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: {}}}}]
      containers: [{name: app, image: pause}]
changes:
  - delete: VolumeAttachment/old
  - delete: PersistentVolume/old
  - {patch: CSINode/n1, merge: {spec: {drivers: null}}}
  - {patch: CSINode/n1, merge: {spec: {drivers: [{name: d, allocatable: {count: 2}}]}}}
  - create: {kind: PersistentVolumeClaim, metadata: {name: other}}
  - create: {kind: Node, metadata: {name: n2}, status: {allocatable: {pods: 10}}}
  - create:
      kind: Pod
      metadata: {name: sharer}
      spec:
        nodeName: n1
        volumes: [{name: data, persistentVolumeClaim: {claimName: p-data}}]
        containers: [{name: app, image: pause}]
