apiVersion: schedcheck/v1
kind: World
name: volumes-ephemeral-attachment
description: >
  A leftover VolumeAttachment takes the slot that the pod's ephemeral volume needs.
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
    kind: PersistentVolume
    metadata: {name: pv-1}
    spec:
      csi: {driver: disk.example.com, volumeHandle: pv-1}
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Gi}
  - apiVersion: storage.k8s.io/v1
    kind: VolumeAttachment
    metadata: {name: leftover}
    spec: {attacher: disk.example.com, nodeName: n1, source: {persistentVolumeName: pv-1}}
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: p-scratch
      ownerReferences: [{apiVersion: v1, kind: Pod, name: p, uid: p-uid, controller: true}]
    spec:
      storageClassName: fast
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: 1Gi}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p, uid: p-uid}
    spec:
      containers: [{name: app, image: pause}]
      volumes:
        - name: scratch
          ephemeral:
            volumeClaimTemplate:
              spec:
                storageClassName: fast
                accessModes: [ReadWriteOnce]
                resources: {requests: {storage: 1Gi}}
