# Apache YuniKorn. The checkout is that of yunikorn-k8shim.
apiVersion: schedcheck/v1
kind: Target
name: yunikorn
command: ["{checkout}/build/bin/yunikorn-scheduler"]
# Its REST API would listen on every interface, and no setting changes that.
closedPorts: [9080]
parallel: true
objects: [objects.yaml]
podTemplate:
  spec: {schedulerName: yunikorn}
gang:
  podTemplate:
    metadata:
      labels: {applicationId: "{gang}"}
      annotations:
        yunikorn.apache.org/task-group-name: members
        yunikorn.apache.org/task-groups: '[{"name": "members", "minMember": {min}, "minResource": {requests}}]'
        yunikorn.apache.org/schedulingPolicyParameters: gangSchedulingStyle=Hard
capabilities:
  [resources, sidecars, pod-resources, resize, taints, node-affinity, host-ports, pod-affinity,
   topology-spread, spread-policies, min-domains, match-label-keys, scheduling-gates, volume-limits,
   inline-disks, volume-attachments, volume-binding, volume-zones, volume-restrictions,
   unregistered-drivers, gangs]
known: known.yaml
