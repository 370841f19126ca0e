apiVersion: schedcheck/v1
kind: World
name: volumes-capacity
description: >
  The driver of p's claim tracks its capacity, and has published none. A volume may also be created
  by hand.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - {kind: CSIDriver, metadata: {name: disk.example.com}, spec: {storageCapacity: true}}
  - kind: StorageClass
    metadata: {name: late}
    provisioner: disk.example.com
    volumeBindingMode: WaitForFirstConsumer
  - kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {storageClassName: late, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - kind: Pod
    metadata: {name: p}
    spec:
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers: [{name: app, image: pause}]
changes:
  - {patch: CSIDriver/disk.example.com, merge: {spec: {storageCapacity: false}}}
  - delete: CSIDriver/disk.example.com
  - create:
      kind: PersistentVolume
      metadata: {name: by-hand}
      spec:
        capacity: {storage: 1Gi}
        csi: {driver: disk.example.com, volumeHandle: by-hand}
        storageClassName: late
        accessModes: [ReadWriteOnce]
