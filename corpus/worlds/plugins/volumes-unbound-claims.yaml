apiVersion: schedcheck/v1
kind: World
name: volumes-unbound-claims
description: >
  Two unbound claims count against their class's provisioner, whose limit is one volume.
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
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata: {name: fast}
    provisioner: disk.example.com
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data}
    spec:
      storageClassName: fast
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: logs, annotations: {volume.beta.kubernetes.io/storage-class: fast}}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: data}}
        - {name: logs, persistentVolumeClaim: {claimName: logs}}
