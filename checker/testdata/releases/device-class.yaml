# Inconclusive, as for a pod with resource claims: a DeviceClass provides the resource, so DynamicResources decides.
{apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 32, cpu: 4, memory: "8Gi"}, allocatable: {pods: 32, cpu: 4, memory: "8Gi"}}}
---
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {extendedResourceName: example.com/gpu}}
---
{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause, resources: {limits: {example.com/gpu: 1}}}]}}
