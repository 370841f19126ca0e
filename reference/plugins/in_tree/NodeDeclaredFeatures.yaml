# Models pkg/scheduler/framework/plugins/nodedeclaredfeatures/nodedeclaredfeatures.go, and the
# features of k8s.io/component-helpers/nodedeclaredfeatures that matter for scheduling with default gates. The default
# profile has this plugin from 1.36 on. Upstream's function names are those of 1.37.
apiVersion: schedcheck/v1
kind: Plugin
name: NodeDeclaredFeatures
description: Keeps a pod that needs a new feature of the kubelet off the nodes that do not declare it.
functions:
  # These two model InferForScheduling of each feature.
  restartsAll(p): >
    (p.spec.containers + p.spec.initContainers)
      .exists(c, c.restartPolicyRules.exists(r, r.action == 'RestartAllContainers'))
  hostNetworkInUserNamespace(p): p.spec.hostNetwork && has(p.spec.hostUsers) && !p.spec.hostUsers
  lacks(n, feature): "!(feature in n.status.declaredFeatures)"

preFilter:
  # PreFilter returns Skip for a pod that needs no feature.
  - name: skip
    skip: "!restartsAll(pod) && !hostNetworkInUserNamespace(pod)"

filter:
  # This rule models Filter.
  - name: feature-missing
    reject: >
      restartsAll(pod) && lacks(node, 'RestartAllContainersOnContainerExits') ||
      hostNetworkInUserNamespace(pod) && lacks(node, 'UserNamespacesHostNetworkSupport')
    code: UnschedulableAndUnresolvable

events:
  # isSchedulableAfterNodeChange requeues the pod for any new node, and for any change to a node's
  # list of features.
  - resource: Node
    actions: [Add, UpdateNodeDeclaredFeature]
    queue: old == null || old.status.declaredFeatures != new.status.declaredFeatures
  # isSchedulableAfterTargetPodUpdate requeues the pod if its own update changes what it needs.
  - name: own
    resource: Pod
    actions: [Update]
    queue: >
      isSelf(new) && (restartsAll(old) != restartsAll(new) ||
                      hostNetworkInUserNamespace(old) != hostNetworkInUserNamespace(new))

history:
  # From 1.37, the registration is for TargetPod, which is the pod itself.
  - releases: 1.37..
    resources: {own: TargetPod}
