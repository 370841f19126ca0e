apiVersion: v1
kind: Node
metadata:
  name: worker-1
  labels: {tier: silver}
status:
  capacity: {cpu: "4", pods: "110"}
---
apiVersion: v1
kind: Pod
metadata:
  name: api
  labels: {tier: gold}
spec:
  containers:
    - {name: api, image: pause}
