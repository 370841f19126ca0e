apiVersion: v1
kind: Node
metadata:
  name: worker
  annotations: {example.com/numa-zones: "2,4"}
status: {allocatable: {pods: 10}}
---
apiVersion: v1
kind: Pod
metadata:
  name: solver
  annotations: {example.com/numa-cpus: "4"}
spec:
  containers: [{name: app, image: solver}]
