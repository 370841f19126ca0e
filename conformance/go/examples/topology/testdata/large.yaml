apiVersion: v1
kind: Pod
metadata:
  name: miner
  annotations: {example.com/numa-cpus: "8"}
spec:
  containers: [{name: app, image: solver}]
