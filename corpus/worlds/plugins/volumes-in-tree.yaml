apiVersion: schedcheck/v1
kind: World
name: volumes-in-tree
description: >-
  An inline disk and an in-tree PersistentVolume both count against the CSI driver that replaced
  them.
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
    spec: {drivers: [{name: ebs.csi.aws.com, nodeID: n1, allocatable: {count: 1}}]}
  - apiVersion: v1
    kind: PersistentVolume
    metadata: {name: pv-1}
    spec:
      awsElasticBlockStore: {volumeID: vol-used}
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Gi}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: used}
    spec: {volumeName: pv-1, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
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
      volumes: [{name: data, awsElasticBlockStore: {volumeID: vol-data}}]
