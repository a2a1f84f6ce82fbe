# Generated from weir_core/resources by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: metrics.weir.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: weir.dev
  names:
    kind: Metric
    plural: metrics
    singular: metric
    categories:
    - weir
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Connection
      type: string
      jsonPath: .spec.connectionRef.name
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    subresources: {}
    schema:
      openAPIV3Schema:
        type: object
        description: One signal alone, served as an external metric of the same name for a hand-written HPA.
        required:
        - spec
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 63 && !self.metadata.name.contains('.')
          message: 'metadata.name must be a DNS label: at most 63 characters, and no dot'
        - rule: '!(self.metadata.name in [''kafka-consumer-lag'', ''status'', ''finalize''])'
          message: 'metadata.name: kafka-consumer-lag, status and finalize are reserved names'
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              kafka:
                properties:
                  consumerGroup:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: The group whose lag is measured. A connector's own group by default.
                  topics:
                    items:
                      maxLength: 249
                      pattern: ^[-A-Za-z0-9_.]+$
                      type: string
                    maxItems: 1024
                    minItems: 1
                    type: array
                    description: The topics to count. By default the group's live subscription, else the topics that it has
                      commits on.
                  topicPattern:
                    maxLength: 1024
                    minLength: 1
                    type: string
                    description: A regular expression that a topic's whole name must match, in place of `topics`.
                  partitions:
                    maxLength: 1024
                    pattern: ^ *[0-9]{1,9}(-[0-9]{1,9})?( *, *[0-9]{1,9}(-[0-9]{1,9})?)* *$
                    type: string
                    description: The partitions to count in each topic, like `0,3,8-11`. All by default.
                  offsetResetPolicy:
                    enum:
                    - earliest
                    - latest
                    type: string
                    description: 'Where the consumer starts without a commit: by default `latest`, or `earliest` for a connector.'
                  isolationLevel:
                    enum:
                    - read_committed
                    - read_uncommitted
                    type: string
                    description: 'The consumer''s isolation level: by default `read_uncommitted`, as in Kafka''s own consumer.'
                  consumersPerReplica:
                    description: How many members of the group one replica runs.
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  allowIdleConsumers:
                    description: Let this signal ask for more consumers than there are partitions.
                    type: boolean
                type: object
                x-kubernetes-validations:
                - message: set at most one of topics and topicPattern
                  rule: '(has(self.topics) ? 1 : 0) + (has(self.topicPattern) ? 1 : 0) <= 1'
                description: The lag of a consumer group, in records.
              prometheus:
                properties:
                  query:
                    description: An instant query that gives a vector or a scalar.
                    maxLength: 16384
                    minLength: 1
                    type: string
                  onEmpty:
                    description: What a result with no series means.
                    enum:
                    - Error
                    - Zero
                    type: string
                  onNaN:
                    description: What NaN means.
                    enum:
                    - Error
                    - Zero
                    type: string
                required:
                - query
                type: object
                description: The result of an instant query.
              kafkaConnect:
                description: The tasks wanted of a Connect cluster, over all its connectors. It scales the workers.
                properties: {}
                type: object
              redis:
                properties:
                  key:
                    description: A list, set, sorted set, hash or stream. Its length is the value, unless `consumerGroup`
                      is set.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  consumerGroup:
                    maxLength: 2048
                    minLength: 1
                    type: string
                    description: A group that reads the stream at `key`.
                  count:
                    enum:
                    - Backlog
                    - Lag
                    - Pending
                    type: string
                    description: The group's entries that are undelivered (`Lag`), unacknowledged (`Pending`), or by default
                      both (`Backlog`).
                required:
                - key
                type: object
                x-kubernetes-validations:
                - fieldPath: .count
                  message: it needs consumerGroup
                  rule: '!has(self.count) || has(self.consumerGroup)'
                description: The length of a Redis key, or what a consumer group has left of a stream.
              pods:
                properties:
                  selector:
                    properties:
                      matchLabels:
                        additionalProperties:
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        type: object
                        description: Labels that must have these values.
                      matchExpressions:
                        items:
                          properties:
                            key:
                              description: The label's key.
                              maxLength: 317
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                              type: string
                            operator:
                              description: How the label relates to `values`.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: Needed by In and NotIn.
                              items:
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                type: string
                              maxItems: 256
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .values
                            message: In and NotIn need values; Exists and DoesNotExist take none
                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                        maxItems: 64
                        type: array
                        description: Further requirements, all of which must hold.
                    type: object
                    description: Which of this namespace's pods to count; `{}` is all. Those that have succeeded or failed
                      are left out.
                  groupByNode:
                    description: Count the nodes that those pods are bound to, in place of the pods.
                    type: boolean
                required:
                - selector
                type: object
                description: The unfinished pods of this namespace that match a selector. It takes no `connectionRef`.
              connectionRef:
                properties:
                  name:
                    description: The name of a Connection in this namespace, or of a ClusterConnection.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  kind:
                    description: Which of the two it is.
                    enum:
                    - Connection
                    - ClusterConnection
                    type: string
                required:
                - name
                type: object
                description: The system to ask. Every source but `pods` needs one.
            type: object
            x-kubernetes-validations:
            - message: set exactly one of kafka, prometheus, kafkaConnect, redis and pods
              rule: '(has(self.kafka) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.kafkaConnect) ? 1 : 0) + (has(self.redis)
                ? 1 : 0) + (has(self.pods) ? 1 : 0) == 1'
            - fieldPath: .connectionRef
              message: pods takes no connectionRef
              rule: '!has(self.pods) || !has(self.connectionRef)'
            - fieldPath: .connectionRef
              message: every source but pods needs a connectionRef
              rule: has(self.pods) || has(self.connectionRef)
            - fieldPath: .kafka.consumerGroup
              message: a Metric must name the consumer group
              rule: '!has(self.kafka) || has(self.kafka.consumerGroup)'
