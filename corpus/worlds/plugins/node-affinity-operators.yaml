apiVersion: schedcheck/v1
kind: World
name: node-affinity-operators
description: Each node fails one of the pod's nodeSelector, NotIn, Exists and DoesNotExist.
bound: 1
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {disk: hdd, gpu: a100}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {disk: ssd, gpu: t4}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n3, labels: {disk: ssd, gpu: a100, spot: "true"}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n4, labels: {disk: ssd}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      nodeSelector: {disk: ssd}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: gpu, operator: NotIn, values: [t4]}
                  - {key: gpu, operator: Exists}
                  - {key: spot, operator: DoesNotExist}
