# The pod is parked, since node a lacks the driver. Failing that, the verdict is inconclusive.
{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [{plugins: {multiPoint: {disabled: [{name: VolumeBinding}, {name: VolumeZone}, {name: VolumeRestrictions}]}}}]}
---
{apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 32, cpu: 4, memory: "8Gi"}, allocatable: {pods: 32, cpu: 4, memory: "8Gi"}}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {preventPodSchedulingIfMissing: true}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {accessModes: [ReadWriteMany], capacity: {storage: "1Mi"}, csi: {driver: disk.example.com, volumeHandle: h}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: c, annotations: {pv.kubernetes.io/bind-completed: "true"}}, spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: "1Mi"}}, volumeName: v}}
---
{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause}], volumes: [{name: data, persistentVolumeClaim: {claimName: c}}]}}
