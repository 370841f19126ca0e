apiVersion: schedcheck/v1
kind: World
name: o13-cluster
bound: 1
---
apiVersion: v1
kind: Node
metadata: {name: n1}
status:
  capacity: {cpu: 4, pods: 110}
---
apiVersion: example.com/v1
kind: PodGroup
metadata: {name: g}
spec: {minMember: 2}
---
apiVersion: v1
kind: Pod
metadata: {name: a, labels: {pod-group: g}}
spec:
  containers: [{name: app, image: pause}]
---
apiVersion: v1
kind: Pod
metadata: {name: b, labels: {pod-group: g}}
spec:
  containers: [{name: app, image: pause}]
