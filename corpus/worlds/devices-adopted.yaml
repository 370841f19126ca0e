apiVersion: schedcheck/v1
kind: World
name: devices-adopted
description: The claim that p's status names has no owner yet.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - {kind: DeviceClass, metadata: {name: gpu}}
  - kind: ResourceSlice
    metadata: {name: first}
    spec:
      driver: gpu.example.com
      pool: {name: first, generation: 1, resourceSliceCount: 1}
      nodeName: n1
      devices: [{name: gpu-0}]
  - kind: ResourceClaim
    metadata: {name: restored}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}
  - kind: Pod
    metadata: {name: p, uid: p}
    spec:
      resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
      containers: [{name: app, image: pause}]
    status: {resourceClaimStatuses: [{name: gpu, resourceClaimName: restored}]}
changes:
  - patch: ResourceClaim/restored
    merge:
      metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: p, uid: p, controller: true}]}
