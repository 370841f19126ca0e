apiVersion: v1
kind: Node
metadata: {name: n1}
status:
  capacity: {cpu: 4, pods: 110}
---
apiVersion: v1
kind: Pod
metadata: {name: p, labels: {pool: gold}}
spec:
  containers: [{name: app, image: pause}]
