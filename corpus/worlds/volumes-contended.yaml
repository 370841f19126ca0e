apiVersion: schedcheck/v1
kind: World
name: volumes-contended
description: >
  Two pods want the only volume of a class. One needs another volume too, whose deletion makes its
  PreBind fail.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: StorageClass
    metadata: {name: late}
    provisioner: kubernetes.io/no-provisioner
    volumeBindingMode: WaitForFirstConsumer
  - kind: PersistentVolume
    metadata: {name: extra}
    spec:
      capacity: {storage: 1Gi}
      csi: {driver: disk.example.com, volumeHandle: extra}
      storageClassName: late
      accessModes: [ReadWriteMany]
    status: {phase: Available}
  - kind: PersistentVolumeClaim
    metadata: {name: extra}
    spec: {storageClassName: late, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}
  - kind: PersistentVolume
    metadata: {name: only}
    spec:
      capacity: {storage: 1Gi}
      csi: {driver: disk.example.com, volumeHandle: only}
      storageClassName: late
      accessModes: [ReadWriteOnce]
    status: {phase: Available}
  - kind: PersistentVolumeClaim
    metadata: {name: first}
    spec: {storageClassName: late, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - kind: PersistentVolumeClaim
    metadata: {name: second}
    spec: {storageClassName: late, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - kind: Pod
    metadata: {name: e}
    spec:
      volumes:
        - {name: extra, persistentVolumeClaim: {claimName: extra}}
        - {name: data, persistentVolumeClaim: {claimName: first}}
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p}
    spec:
      volumes: [{name: data, persistentVolumeClaim: {claimName: second}}]
      containers: [{name: app, image: pause}]
changes:
  - delete: PersistentVolume/extra
