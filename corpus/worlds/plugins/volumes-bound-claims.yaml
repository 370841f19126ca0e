apiVersion: schedcheck/v1
kind: World
name: volumes-bound-claims
description: >
  An assigned pod's bound claim takes the only attachment that the node allows.
bound: 1
config:
  profiles:
    - schedulerName: default-scheduler
      plugins:
        multiPoint:
          disabled: [{name: VolumeBinding}, {name: VolumeRestrictions}, {name: VolumeZone}]
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9"}}}
  - apiVersion: storage.k8s.io/v1
    kind: CSINode
    metadata: {name: n1}
    spec: {drivers: [{name: disk.example.com, nodeID: n1, allocatable: {count: 1}}]}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: pv-1}
    spec:
      csi: {driver: disk.example.com, volumeHandle: pv-1}
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Gi}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: pv-2}
    spec:
      csi: {driver: disk.example.com, volumeHandle: pv-2}
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Gi}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: used}
    spec: {volumeName: pv-1, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {volumeName: pv-2, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: e}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
      volumes: [{name: used, persistentVolumeClaim: {claimName: used}}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
