# The kinds that create pods or affect their scheduling.
#
# `workloads` are those with pod templates. An entry has the labels that the controller gives its pods.
# In them, {name} is the name of the resource and {role} that of the template. {hash} stands for a UID
# or the hash of a template, and differs from resource to resource. {pod} is the pod's name and {index}
# its number. Where pods come in groups, {group} is the number of the group and {member} the pod's
# number within it.
#
# A custom resource has its templates anywhere under `spec`. Each stands for as many groups as the
# nearest `replicas` around it says, of as many pods as the nearest field named by `size`, which is
# `parallelism` by default. `templates` adds to an entry for the templates below a field of that name.
# With `after`, the pod of that other template is the first member of each group.
#
# `unmodelled` names the fields and annotations with which the controller constrains pods by itself.
workloads:
  - {group: "", kinds: [ReplicationController]}
  - {group: apps, kinds: [ReplicaSet]}
  - {group: apps, kinds: [Deployment], labels: {pod-template-hash: "{hash}"}}
  - group: apps
    kinds: [StatefulSet]
    labels: &stateful
      controller-revision-hash: "{name}-{hash}"
      statefulset.kubernetes.io/pod-name: "{pod}"
      apps.kubernetes.io/pod-index: "{index}"
  - group: apps
    kinds: [DaemonSet]
    labels: &daemon {controller-revision-hash: "{hash}", pod-template-generation: "1"}
  - group: batch
    kinds: [Job, CronJob]
    labels:
      job-name: "{name}"
      batch.kubernetes.io/job-name: "{name}"
      controller-uid: "{hash}"
      batch.kubernetes.io/controller-uid: "{hash}"

  - group: argoproj.io
    kinds: [Rollout]
    unmodelled: [antiAffinity]
    labels: {rollouts-pod-template-hash: "{hash}"}
  - group: jobset.x-k8s.io
    kinds: [JobSet]
    unmodelled: [alpha.jobset.sigs.k8s.io/exclusive-topology]
    labels:
      jobset.sigs.k8s.io/jobset-name: "{name}"
      jobset.sigs.k8s.io/jobset-uid: "{hash}"
      jobset.sigs.k8s.io/replicatedjob-name: "{role}"
      jobset.sigs.k8s.io/job-index: "{group}"
      jobset.sigs.k8s.io/job-key: "{hash}-{role}-{group}"
      job-name: "{name}-{role}-{group}"
      batch.kubernetes.io/job-name: "{name}-{role}-{group}"
      controller-uid: "{hash}-{role}-{group}"
      batch.kubernetes.io/controller-uid: "{hash}-{role}-{group}"
      batch.kubernetes.io/job-completion-index: "{member}"
  - group: leaderworkerset.x-k8s.io
    kinds: [LeaderWorkerSet]
    unmodelled:
      - leaderworkerset.sigs.k8s.io/exclusive-topology
      - leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology
    labels:
      leaderworkerset.sigs.k8s.io/name: "{name}"
      leaderworkerset.sigs.k8s.io/template-revision-hash: "{hash}"
      leaderworkerset.sigs.k8s.io/group-index: "{group}"
      leaderworkerset.sigs.k8s.io/group-key: "{hash}-{group}"
    templates:
      leaderTemplate:
        labels: {leaderworkerset.sigs.k8s.io/worker-index: "0"}
      workerTemplate:
        size: size
        after: leaderTemplate
        labels: {leaderworkerset.sigs.k8s.io/worker-index: "{member}"}
  - group: ray.io
    kinds: [RayCluster, RayJob, RayService]
    unmodelled: [ray.io/scheduler-name, ray.io/priority-class-name]
    templates:
      headGroupSpec:
        labels:
          ray.io/cluster: "{name}"
          ray.io/is-ray-node: "yes"
          ray.io/node-type: head
          ray.io/group: headgroup
          app.kubernetes.io/created-by: kuberay-operator
      workerGroupSpecs:
        size: numOfHosts
        labels:
          ray.io/cluster: "{name}"
          ray.io/is-ray-node: "yes"
          ray.io/node-type: worker
          ray.io/group: "{role}"
          app.kubernetes.io/created-by: kuberay-operator
  - group: kubeflow.org
    kinds: [JAXJob, MPIJob, MXJob, PaddleJob, PyTorchJob, TFJob, XGBoostJob]
    labels:
      training.kubeflow.org/job-name: "{name}"
      training.kubeflow.org/replica-type: "{role}"
      training.kubeflow.org/replica-index: "{index}"
  - group: kubeflow.org
    kinds: [Notebook]
    labels: {notebook-name: "{name}", statefulset: "{name}"}
  - group: apps.kruise.io
    kinds: [CloneSet]
    labels:
      controller-revision-hash: "{name}-{hash}"
      pod-template-hash: "{hash}"
      apps.kruise.io/cloneset-instance-id: "{index}"
  - {group: apps.kruise.io, kinds: [StatefulSet], labels: *stateful}
  - {group: apps.kruise.io, kinds: [DaemonSet], labels: *daemon}
  - {group: apps.kruise.io, kinds: [AdvancedCronJob], unmodelled: [broadcastJobTemplate]}
  - {group: apps.kruise.io, kinds: [BroadcastJob], unmodelled: [template]}
  - {group: apps.kruise.io, kinds: [UnitedDeployment], unmodelled: [subsets]}
  - {group: batch.volcano.sh, kinds: [Job], scheduler: volcano}

# Other kinds, which are never read as workloads. Such a resource affects pods if it has one of
# the words under `when`, as a key or as an item of a list, and always if there is no `when`. An entry
# with no `kinds` is for its whole group. The first entry that fits counts.
others:
  - {group: "", kinds: [PodTemplate], when: []}
  - group: admissionregistration.k8s.io
    kinds: [MutatingWebhookConfiguration, MutatingAdmissionPolicy]
    when: [pods]
  - group: kustomize.config.k8s.io
    when: [patches, patchesStrategicMerge, patchesJson6902, replacements, replicas, commonLabels, labels,
           namespace, components, helmCharts, bases]
  - {group: autoscaling.k8s.io, kinds: [VerticalPodAutoscaler]}
  - {group: argoproj.io, kinds: [Application, ApplicationSet, Workflow, CronWorkflow]}
  - {group: kubevirt.io, kinds: [VirtualMachine, VirtualMachineInstance]}
  - {group: serving.kserve.io, kinds: [InferenceService]}
  - {group: elasticsearch.k8s.elastic.co, kinds: [Elasticsearch]}
  - {group: helm.toolkit.fluxcd.io}
  - {group: kustomize.toolkit.fluxcd.io}
  - {group: helm.cattle.io, kinds: [HelmChart]}
  - {group: tekton.dev, kinds: [PipelineRun, TaskRun]}
  - {group: monitoring.coreos.com, kinds: [Alertmanager, Prometheus, PrometheusAgent, ThanosRuler]}
  - {group: trainer.kubeflow.org, kinds: [TrainJob]}
  - {group: trainer.kubeflow.org, when: []}
  - {group: apps.kruise.io, kinds: [SidecarSet, WorkloadSpread]}
  - {group: kueue.x-k8s.io, kinds: [ResourceFlavor], when: [nodeLabels, tolerations]}
  - {group: kueue.x-k8s.io, when: []}
  - {group: kyverno.io, when: [mutate, generate]}
  - {group: mutations.gatekeeper.sh}
  - {group: constraints.gatekeeper.sh, when: []}
  - {group: karpenter.sh, when: []}

# A custom resource of any other kind affects pods if it has one of these keys outside its pod
# templates.
podFields: [containers, image, imageName, replicas, instances, affinity, nodeAffinity, podAffinity,
            podAntiAffinity, nodeSelector, tolerations, topologySpreadConstraints, schedulerName,
            priorityClassName, runtimeClassName, podTemplate, podSpec, numberOfInstances, requests]
