# A copy of the pending pod of corpus/examples/shop.yaml. A benchmark checks the two files together.
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: '2026-12-25T17:52:39Z'
  generation: 1
  labels:
    app: cache
  name: cache-1
  namespace: shop
  resourceVersion: '113'
  uid: e6c1370d-4308-4126-a308-1c08a8ac1292
spec:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchExpressions:
          - key: app
            operator: In
            values:
            - cache
        topologyKey: kubernetes.io/hostname
      - labelSelector:
          matchExpressions:
          - key: app
            operator: In
            values:
            - db
        topologyKey: kubernetes.io/hostname
  containers:
  - image: pause
    imagePullPolicy: Always
    name: main
    resources:
      requests:
        cpu: 500m
        memory: 512Mi
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
status:
  phase: Pending
