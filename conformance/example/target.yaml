# An example of a Target file for a scheduler that is not built from kube-scheduler. So that the
# example runs as it is, kube-scheduler stands in for that scheduler under another name.
apiVersion: schedcheck/v1
kind: Target
name: my-scheduler
command: [kube-scheduler, "--config={config}", --secure-port=0]
config:
  apiVersion: kubescheduler.config.k8s.io/v1
  kind: KubeSchedulerConfiguration
  profiles: [{schedulerName: my-scheduler}]
podTemplate:
  spec: {schedulerName: my-scheduler}
capabilities: [resources, taints, node-affinity]
deadlines: {quiet: 0.3, retry: 12}
