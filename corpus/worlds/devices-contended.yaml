apiVersion: schedcheck/v1
kind: World
name: devices-contended
description: >
  Two pods want the only device. One also shares a claim that needs none, and so writes twice at
  PreBind. Either write fails if its claim is deleted.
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
    metadata: {name: first, finalizers: [resource.kubernetes.io/delete-protection]}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}
  - kind: ResourceClaim
    metadata: {name: second, finalizers: [resource.kubernetes.io/delete-protection]}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}
  - kind: ResourceClaim
    metadata: {name: shared}
    status: {allocation: {}}
  - kind: Pod
    metadata: {name: e}
    spec:
      resourceClaims: [{name: gpu, resourceClaimName: first}, {name: other, resourceClaimName: shared}]
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p}
    spec:
      resourceClaims: [{name: gpu, resourceClaimName: second}]
      containers: [{name: app, image: pause}]
changes:
  - delete: ResourceClaim/first
  - delete: ResourceClaim/shared
