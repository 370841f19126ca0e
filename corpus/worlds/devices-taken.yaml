apiVersion: schedcheck/v1
kind: World
name: devices-taken
description: >
  Pod p wants all devices of the node, and one of the two is allocated to a claim that no pod uses.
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
  - kind: ResourceSlice
    metadata: {name: second}
    spec:
      driver: gpu.example.com
      pool: {name: second, generation: 1, resourceSliceCount: 1}
      nodeName: n1
      devices: [{name: gpu-0}]
  - kind: ResourceClaim
    metadata: {name: idle}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}
    status:
      allocation:
        devices: {results: [{request: gpu, driver: gpu.example.com, pool: second, device: gpu-0}]}
  - kind: ResourceClaim
    metadata: {name: all}
    spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu, allocationMode: All}}]}}
  - kind: Pod
    metadata: {name: p}
    spec:
      resourceClaims: [{name: gpu, resourceClaimName: all}]
      containers: [{name: app, image: pause}]
changes:
  - delete: ResourceClaim/idle
  - delete: ResourceSlice/second
