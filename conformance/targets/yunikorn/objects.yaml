apiVersion: v1
kind: ConfigMap
metadata: {name: yunikorn-configs, namespace: default}
data:
  service.schedulingInterval: 200ms
