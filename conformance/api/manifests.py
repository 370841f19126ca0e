"""Generates random manifests of each kind that schedcheck reads. They are meant to be valid."""

ZONE, HOSTNAME = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
VERSIONS = {"Deployment": "apps/v1", "ReplicaSet": "apps/v1", "StatefulSet": "apps/v1",
            "DaemonSet": "apps/v1", "Job": "batch/v1", "CronJob": "batch/v1",
            "PriorityClass": "scheduling.k8s.io/v1", "RuntimeClass": "node.k8s.io/v1",
            "PodDisruptionBudget": "policy/v1", "StorageClass": "storage.k8s.io/v1",
            "CSINode": "storage.k8s.io/v1", "VolumeAttachment": "storage.k8s.io/v1"}
WORKLOADS = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob",
             "ReplicationController"]
GLOBAL = ["Node", "Namespace", "PersistentVolume", "PriorityClass", "RuntimeClass", "StorageClass",
          "CSINode", "VolumeAttachment"]
NAMESPACED = ["PersistentVolumeClaim", "Service", "PodDisruptionBudget", "LimitRange"]


def manifest(kind, name, namespace=None, **fields):
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": VERSIONS.get(kind, "v1"), "kind": kind, "metadata": metadata, **fields}


class Manifests:
    def __init__(self, rng):
        self.rng = rng

    def one(self, *choices):
        return self.rng.choice(choices)

    def some(self, share=0.3, **fields):
        """Returns a dict that has each of the fields with probability `share`."""
        return {key: value for key, value in fields.items() if self.rng.random() < share}

    def few(self, *items):
        return self.rng.sample(items, self.rng.randint(1, min(3, len(items))))

    def make(self, kind, name, namespace):
        if kind in WORKLOADS:
            fields = {"spec": self.workload(kind)}
        else:
            fields = getattr(self, kind.lower())()
        result = manifest(kind, name, None if kind in GLOBAL else namespace, **fields)
        result["metadata"] |= {"labels": self.labels(), **self.some(
            0.2, annotations={"example.com/Note": "any text"}, finalizers=["example.com/hold"],
            ownerReferences=[{"apiVersion": "example.com/v1", "kind": "Owner", "name": "o",
                              "uid": "u", "controller": True}])}
        return result

    def labels(self):
        return {"app": "web", **self.some(0.5, tier="front", track="v1.2_b",
                                          **{"example.com/x": "b"})}

    def selector(self):
        return self.one({"matchLabels": {"app": "web"}}, {"matchExpressions": self.few(
            {"key": "app", "operator": "In", "values": ["web", "db"]},
            {"key": "example.com/x", "operator": "NotIn", "values": ["a"]},
            {"key": "app", "operator": "Exists"}, {"key": "old", "operator": "DoesNotExist"})})

    def node_term(self):
        return {"matchExpressions": self.few(
            {"key": ZONE, "operator": "In", "values": ["a", "b"]},
            {"key": "cores", "operator": self.one("Gt", "Lt"), "values": ["4"]},
            {"key": "spot", "operator": self.one("Exists", "DoesNotExist")}),
            **self.some(matchFields=[{"key": "metadata.name", "operator": "NotIn",
                                      "values": ["node-1"]}])}

    def pod_term(self):
        return {"topologyKey": self.one(ZONE, HOSTNAME), "labelSelector": self.selector(),
                **self.some(namespaces=["shop"], namespaceSelector=self.one({}, self.selector()),
                            matchLabelKeys=self.one(["tier"], ["tier", "absent"], ["app"]),
                            mismatchLabelKeys=self.one(["track"], ["example.com/x"]))}

    def affinity(self):
        def pods():
            return self.some(0.7, **{REQUIRED: [self.pod_term()], PREFERRED: [
                {"weight": self.one(1, 100), "podAffinityTerm": self.pod_term()}]})
        nodes = self.some(0.7, **{REQUIRED: {"nodeSelectorTerms": [self.node_term()]},
                                  PREFERRED: [{"weight": 50, "preference": self.node_term()}]})
        return self.some(0.5, nodeAffinity=nodes, podAffinity=pods(), podAntiAffinity=pods())

    def spread(self, key):
        when = self.one("DoNotSchedule", "DoNotSchedule", "ScheduleAnyway")
        return {"maxSkew": self.one(1, 2), "topologyKey": key, "whenUnsatisfiable": when,
                "labelSelector": self.selector(), **self.some(
                    nodeAffinityPolicy="Ignore", nodeTaintsPolicy="Honor", matchLabelKeys=["tier"]),
                **(self.some(minDomains=2) if when == "DoNotSchedule" else {})}

    def tolerations(self):
        return self.few(
            {"key": "sandbox", "operator": "Equal", "value": "yes", "effect": "NoSchedule"},
            {"key": "sandbox", "operator": "Exists"}, {"key": "sandbox", "value": "yes"},
            {"operator": "Exists", "effect": self.one("NoSchedule", "NoExecute")},
            {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute",
             "tolerationSeconds": self.one(20, 600)},
            {"key": "node.kubernetes.io/unreachable", "operator": "Exists"})

    def resources(self):
        requests = self.some(0.6, cpu=self.one("100m", "0.25", 1), memory=self.one("64Mi", "1Gi"))
        limits = self.some(0.5, cpu=self.one(1, "1500m"), memory="1Gi")
        limits |= self.some(0.15, **{"example.com/gpu": 1, "ephemeral-storage": "1G"})
        if "memory" in limits:
            limits |= self.some(0.2, **{"hugepages-2Mi": "4Mi"})
        if "example.com/gpu" in limits:
            requests |= self.some(0.5, **{"example.com/gpu": "1"})
        return {"requests": requests, "limits": limits}

    def handler(self):
        return self.one({"exec": {"command": ["true"]}}, {"httpGet": {
            "path": "/", "port": self.one(8080, "http"), **self.some(
                scheme="HTTPS", httpHeaders=[{"name": "X-Probe", "value": "1"}])}})

    def probe(self):
        return {**self.one(self.handler(), {"tcpSocket": {"port": 80}}, {"grpc": {"port": 90}}),
                **self.some(periodSeconds=5, successThreshold=1, initialDelaySeconds=3)}

    def env(self):
        return self.few({"name": "MODE", "value": "fast"}, *(
            {"name": "FROM", "valueFrom": source} for source in [
                {"fieldRef": {"fieldPath": self.one("spec.nodeName", "metadata.labels['app']")}},
                {"resourceFieldRef": {"resource": "limits.cpu", **self.some(divisor="1m")}},
                {"secretKeyRef": {"name": "keys", "key": "tls.key"}},
                {"configMapKeyRef": {"name": "settings", "key": "mode", "optional": True}}]))

    def container(self, name, port, volumes, is_running=True):
        result = {"name": name, "image": "example.com/app:1", **self.some(
            0.7, resources=self.resources()), **self.some(
            0.15, env=self.env(), imagePullPolicy="Always", args=["--port", "80"],
            envFrom=[{"prefix": "A_", self.one("configMapRef", "secretRef"): {"name": "all"}}],
            terminationMessagePolicy="FallbackToLogsOnError", securityContext=self.one(
                {"runAsUser": 1000, "allowPrivilegeEscalation": False,
                 "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}},
                {"privileged": True})), **self.some(ports=[{"containerPort": port, **self.some(
                    0.5, name="http", hostPort=port, protocol="UDP", hostIP="127.0.0.1")}])}
        if volumes and self.rng.random() < 0.7:
            result["volumeMounts"] = [{"name": self.one(*volumes)["name"], "mountPath": "/data",
                                       **self.some(subPath="a/b", readOnly=True,
                                                   mountPropagation="HostToContainer")}]
        if is_running:
            result |= self.some(
                0.1, livenessProbe=self.probe(), readinessProbe=self.probe(),
                startupProbe=self.probe(),
                lifecycle={"preStop": self.one(self.handler(), {"sleep": {"seconds": 5}})},
                resizePolicy=[{"resourceName": "cpu", "restartPolicy": "NotRequired"}])
        return result

    def volumes(self):
        items = [{"key": "a", "path": "a/b", **self.some(mode=0o400)}]
        field = {"items": [{"path": "labels", "fieldRef": {"fieldPath": "metadata.labels"}}]}
        sources = self.few(
            {"emptyDir": self.some(0.5, sizeLimit="1Gi", medium="Memory")},
            {"hostPath": {"path": "/var/log", **self.some(type="Directory")}},
            {"configMap": {"name": "settings", **self.some(items=items, defaultMode=0o644)}},
            {"secret": {"secretName": "keys", **self.some(items=items)}},
            {"persistentVolumeClaim": {"claimName": "data"}}, {"downwardAPI": field},
            {"projected": {"sources": self.few(
                {"serviceAccountToken": {"path": "token", "expirationSeconds": 3600}},
                {"configMap": {"name": "settings", "items": items}}, {"downwardAPI": field})}},
            {"ephemeral": {"volumeClaimTemplate": self.persistentvolumeclaim()}},
            {"csi": {"driver": "csi.example.com"}}, {"nfs": {"server": "files", "path": "/a"}},
            {"awsElasticBlockStore": {"volumeID": "vol-1"}}, {"gcePersistentDisk": {"pdName": "d"}})
        return [{"name": f"volume-{i}", **source} for i, source in enumerate(sources)]

    def pod_spec(self):
        spec = self.some(
            0.35, affinity=self.affinity(), tolerations=self.tolerations(), volumes=self.volumes(),
            nodeSelector=self.one({"disk": "ssd"}, {"sandbox": "gvisor"}, {"sandbox": "kata"}),
            topologySpreadConstraints=[self.spread(key) for key in self.few(ZONE, HOSTNAME)],
            priorityClassName=self.one("high", "patient", "system-node-critical"),
            runtimeClassName=self.one("runc", "gvisor", "kata"))
        spec |= self.some(
            0.07, hostNetwork=True, schedulerName="other", hostname="host", subdomain="set",
            dnsPolicy="Default", terminationGracePeriodSeconds=60, os={"name": "linux"},
            dnsConfig={"nameservers": ["192.0.2.1"], "searches": ["example.com"],
                       "options": [{"name": "ndots", "value": "2"}]},
            hostAliases=[{"ip": "192.0.2.2", "hostnames": ["a.example.com"]}],
            securityContext={"fsGroup": 2000, "supplementalGroups": [3], "sysctls": [
                {"name": "kernel.shm_rmid_forced", "value": "0"}]},
            readinessGates=[{"conditionType": "example.com/ready"}],
            imagePullSecrets=[{"name": "registry"}], preemptionPolicy="Never",
            resourceClaims=[{"name": "gpu", "resourceClaimTemplateName": "one-gpu"}],
            resources=self.one({"limits": {"cpu": 4, "memory": "4Gi"}}, {"requests": {"cpu": 3}}))
        spec |= self.one({}, {}, {}, {"nodeName": "node-1"},
                         {"schedulingGates": [{"name": "example.com/quota"}]})
        volumes = spec.get("volumes")
        spec["containers"] = [self.container(f"app-{i}", 80 + i, volumes)
                              for i in range(self.one(1, 1, 2))]
        if "resourceClaims" in spec:
            spec["containers"][0].setdefault("resources", {})["claims"] = [{"name": "gpu"}]
        return spec | self.some(initContainers=self.few(
            self.container("init", 90, volumes, False),
            self.container("sidecar", 91, volumes) | {"restartPolicy": "Always"}))

    def pod(self):
        return {"spec": self.pod_spec() | self.some(
            0.1, restartPolicy="Never", activeDeadlineSeconds=60, overhead={"cpu": "250m"})}

    def workload(self, kind):
        template = {"metadata": {"labels": self.labels()}, "spec": self.pod_spec()}
        template["spec"] |= self.some(0.1, priority=self.one(0, 1000))
        spec = {"template": template}
        if kind.endswith("Job"):
            template["spec"]["restartPolicy"] = self.one("Never", "OnFailure")
            spec |= self.some(parallelism=2, backoffLimit=3, ttlSecondsAfterFinished=60)
            spec |= self.one({}, {"completions": 3},
                             {"completions": 3, "completionMode": "Indexed"})
            return spec if kind == "Job" else {
                "schedule": self.one("*/5 * * * *", "0 3 1-15 jan,jul MON-FRI", "@daily"),
                "jobTemplate": {"spec": spec},
                **self.some(concurrencyPolicy="Forbid", failedJobsHistoryLimit=1)}
        spec["selector"] = {"app": "web"} if kind == "ReplicationController" else self.selector()
        spec |= self.some(minReadySeconds=5, **({} if kind == "DaemonSet" else {"replicas": 2}))
        if kind == "Deployment":
            spec |= self.some(0.5, progressDeadlineSeconds=60, strategy=self.one(
                {"type": "Recreate"}, {"type": "RollingUpdate", "rollingUpdate": self.some(
                    0.8, maxSurge=self.one(1, "150%"), maxUnavailable=self.one(0, "25%"))}))
        if kind == "DaemonSet":
            spec |= self.some(0.5, updateStrategy=self.one({"type": "OnDelete"}, {
                "rollingUpdate": self.one({"maxUnavailable": "10%"},
                                          {"maxSurge": 1, "maxUnavailable": 0})}))
        if kind == "StatefulSet":
            claim = {"metadata": {"name": "volume-0"}, **self.persistentvolumeclaim()}
            spec |= self.some(
                0.5, serviceName="web", podManagementPolicy="Parallel", ordinals={"start": 1},
                volumeClaimTemplates=[claim], updateStrategy=self.one(
                    {"type": "OnDelete"}, {"rollingUpdate": {"partition": 1}}),
                persistentVolumeClaimRetentionPolicy={"whenDeleted": "Delete"})
        return spec

    def node(self):
        amounts = {"cpu": "3500m", "memory": "8Gi", "pods": 110, "example.com/gpu": "2"}
        return {"spec": self.some(0.6, unschedulable=True, providerID="cloud://1", taints=self.few(
            {"key": "sandbox", "value": "yes", "effect": "NoSchedule"},
            {"key": "sandbox", "effect": "NoExecute"},
            {"key": "example.com/slow", "effect": "PreferNoSchedule"}), podCIDR="10.1.0.0/24"),
            "status": {"capacity": amounts, **self.some(0.5, allocatable=dict(amounts))}}

    def namespace(self):
        return {}

    def priorityclass(self):
        return {"value": self.one(-5, 1000, 10**9), **self.some(0.5, preemptionPolicy="Never")}

    def runtimeclass(self):
        return {"handler": "runsc", **self.some(
            0.7, overhead={"podFixed": {"cpu": "250m", "memory": "120Mi"}}, scheduling={
                "nodeSelector": {"sandbox": "gvisor"}, "tolerations": self.tolerations()})}

    def limitrange(self):
        return {"spec": {"limits": self.few(
            {"type": "Container", **self.some(
                0.6, min={"cpu": "100m"}, defaultRequest={"cpu": "500m", "memory": "128Mi"},
                default={"cpu": "1", "memory": "1Gi"}, max={"cpu": "2"},
                maxLimitRequestRatio={"cpu": "10"})},
            {"type": "Pod", **self.some(0.6, min={"memory": "64Mi"}, max={"cpu": "4"})},
            {"type": "PersistentVolumeClaim", "max": {"storage": "5Gi"}})}}

    def poddisruptionbudget(self):
        return {"spec": {"selector": self.selector(),
                         self.one("minAvailable", "maxUnavailable"): self.one(1, "50%"),
                         **self.some(unhealthyPodEvictionPolicy="AlwaysAllow")}}

    def service(self):
        ports = [{"name": f"port-{port}", "port": port, **self.some(
            targetPort=self.one(8080, "http"), protocol="UDP", appProtocol="http")}
            for port in self.few(80, 443)]
        return {"spec": {"selector": self.labels(), "ports": ports, **self.one(
            {}, {"clusterIP": "None"}, {"sessionAffinity": "ClientIP"},
            {"type": self.one("NodePort", "LoadBalancer"), "externalTrafficPolicy": "Local"},
            {"type": "ExternalName", "externalName": "db.example.com"})}}

    def storageclass(self):
        return {"provisioner": "csi.example.com", **self.some(
            0.5, reclaimPolicy="Retain", volumeBindingMode="WaitForFirstConsumer",
            parameters={"type": "ssd"}, allowVolumeExpansion=True,
            allowedTopologies=[{"matchLabelExpressions": [{"key": ZONE, "values": ["a"]}]}])}

    def persistentvolumeclaim(self):
        return {"spec": {"accessModes": self.one(["ReadWriteOnce", "ReadOnlyMany"],
                                                 ["ReadWriteOncePod"]),
                         "resources": {"requests": {"storage": self.one("1Gi", "1Gi", "10Gi")}},
                         **self.some(0.4, storageClassName="fast", volumeName="pv-1",
                                     volumeMode="Filesystem", selector=self.selector())}}

    def persistentvolume(self):
        affinity = {"nodeAffinity": {"required": {"nodeSelectorTerms": [self.node_term()]}}}
        return {"spec": {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"},
                         **self.some(storageClassName="fast",
                                     persistentVolumeReclaimPolicy="Delete"), **self.one(
            {"csi": {"driver": "csi.example.com", "volumeHandle": "h"}},
            {"local": {"path": "/mnt"}, **affinity}, {"awsElasticBlockStore": {"volumeID": "v"}})}}

    def csinode(self):
        return {"spec": {"drivers": [
            {"name": name, "nodeID": "id", **self.some(
                0.6, allocatable={"count": 2}, topologyKeys=[ZONE])}
            for name in self.few("csi.example.com", "ebs.csi.aws.com")]}}

    def volumeattachment(self):
        return {"spec": {"attacher": "csi.example.com", "nodeName": "node-1",
                         "source": {"persistentVolumeName": "pv-1"}}}
