apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gpus.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: GPU, plural: gpus}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [node]
              properties:
                node: {type: string}
                model: {type: string}
            status:
              type: object
              properties:
                phase: {type: string, enum: [Pending, Running]}
                free: {x-kubernetes-int-or-string: true}
