# Generated from weir_core/resources by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scaleproxies.weir.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: weir.dev
  names:
    kind: ScaleProxy
    plural: scaleproxies
    singular: scaleproxy
    categories:
    - weir
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Wanted
      type: integer
      jsonPath: .spec.replicas
    - name: Actual
      type: integer
      jsonPath: .status.replicas
    - name: Configured
      type: integer
      jsonPath: .status.tasks.configured
    - name: Created
      type: integer
      jsonPath: .status.tasks.created
    - name: Running
      type: integer
      jsonPath: .status.tasks.running
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    subresources:
      scale:
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
        labelSelectorPath: .status.selector
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        description: Gives the HPA a /scale to write where the real target has none. It belongs to the controller.
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              replicas:
                description: The count that the HPA wants.
                maximum: 2147483647
                minimum: 0
                type: integer
            required:
            - replicas
            type: object
          status:
            properties:
              replicas:
                maximum: 2147483647
                minimum: 0
                type: integer
                description: The real count, less the pods that are cut off.
              readyReplicas:
                maximum: 2147483647
                minimum: 0
                type: integer
                description: Under `staging`, those of them that are Ready, where an input's wish depends on it.
              selector:
                type: string
                description: A selector that matches no pod; the HPA insists on one.
              podSelector:
                type: string
                description: In Preview and under `staging`, the selector of the workload's real pods.
              tasks:
                properties:
                  configured:
                    description: The connector's `tasks.max`.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  created:
                    description: The tasks that the connector has made.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  running:
                    description: Those of them that are RUNNING.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                required:
                - configured
                - created
                - running
                type: object
                description: A connector's tasks.
              connector:
                type: string
                description: The connector's name, unless this is a preview.
              worker:
                type: string
                description: The worker that runs the connector itself. It tells when two URLs lead to one connector.
            type: object
