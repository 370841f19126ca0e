apiVersion: schedcheck/v1
kind: World
name: volumes-shared-disk
description: A pod of another namespace uses the iSCSI disk that pod p needs.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: holder, namespace: other}
    spec:
      nodeName: n1
      volumes: [{name: disk, iscsi: {targetPortal: 10.0.0.1, iqn: 'iqn.2020-01.com.example:a', lun: 0}}]
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p}
    spec:
      volumes: [{name: disk, iscsi: {targetPortal: 10.0.0.1, iqn: 'iqn.2020-01.com.example:a', lun: 0}}]
      containers: [{name: app, image: pause}]
changes:
  - delete: Pod/other/holder
