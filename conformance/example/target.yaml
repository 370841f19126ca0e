# A Target for a scheduler that shares no code with kube-scheduler, with kube-scheduler standing in
# for it under another name.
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
