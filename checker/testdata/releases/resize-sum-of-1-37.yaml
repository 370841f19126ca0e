# The pod is bound. 1.37 takes the largest of three sums (4 cpu), not the sum of each container's largest (6).
apiVersion: schedcheck/v1
kind: Scenario
name: resize-sum-of-1-37
description: "the pod is bound. 1.37 takes the largest of three sums (4 cpu), not the sum of each container's largest (6)."
steps:
  - {create: {apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 32, cpu: 5, memory: "8Gi"}, allocatable: {pods: 32, cpu: 5, memory: "8Gi"}}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: old}, spec: {nodeName: a, containers: [{name: one, image: pause, resources: {requests: {cpu: 3}}}, {name: two, image: pause, resources: {requests: {cpu: 1}}}]}, status: {containerStatuses: [{name: one, resources: {requests: {cpu: 1}}, allocatedResources: {cpu: 1}}, {name: two, resources: {requests: {cpu: 3}}, allocatedResources: {cpu: 3}}]}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause, resources: {requests: {cpu: 1}}}]}}}
  - {expect: Pod/p, is: bound}
