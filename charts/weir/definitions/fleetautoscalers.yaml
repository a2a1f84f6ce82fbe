# Generated from weir_core/resources by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fleetautoscalers.weir.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: weir.dev
  names:
    kind: FleetAutoscaler
    plural: fleetautoscalers
    singular: fleetautoscaler
    categories:
    - weir
  scope: Namespaced
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Target
      type: string
      jsonPath: .spec.template.scaleTargetRef.name
    - name: Min
      type: integer
      jsonPath: .status.minReplicas
    - name: Max
      type: integer
      jsonPath: .spec.template.maxReplicas
    - name: Replicas
      type: integer
      jsonPath: .status.replicas
    - name: Placed
      type: string
      jsonPath: .status.placed
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
    - name: Signals
      type: string
      jsonPath: .status.conditions[?(@.type=="SignalsHealthy")].reason
    - name: Reachable
      type: string
      jsonPath: .status.conditions[?(@.type=="MembersReachable")].status
      priority: 1
    - name: Balance
      type: string
      jsonPath: .status.conditions[?(@.type=="Balanced")].reason
      priority: 1
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        description: Places an Autoscaler on each of several clusters, with the counts split among them by weight.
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
              template:
                properties:
                  scaleTargetRef:
                    properties:
                      apiVersion:
                        description: Its group and version.
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9]+$
                        type: string
                      kind:
                        description: Any kind with a `/scale` subresource.
                        maxLength: 253
                        pattern: ^[^/%]*[^/%.][^/%]*$
                        type: string
                      name:
                        description: Its name, in this namespace.
                        maxLength: 253
                        pattern: ^[^/%]*[^/%.][^/%]*$
                        type: string
                    required:
                    - name
                    type: object
                    description: The workload to scale.
                  connector:
                    properties:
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
                        description: A `kafkaConnect` Connection.
                      name:
                        maxLength: 1024
                        minLength: 1
                        type: string
                        description: The connector's name.
                      strimzi:
                        properties:
                          name:
                            description: The name of a KafkaConnector in this namespace.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                        description: A connector that Strimzi manages, in place of the two above. Connect's REST API is then
                          never called.
                      workerWait:
                        description: The longest that new tasks wait for new workers, where an Autoscaler scales those.
                        maxLength: 32
                        pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of name and strimzi
                      rule: '(has(self.name) ? 1 : 0) + (has(self.strimzi) ? 1 : 0) == 1'
                    - fieldPath: .connectionRef
                      message: connectionRef is needed by, and only by, name
                      rule: has(self.connectionRef) == has(self.name)
                    description: A Kafka Connect connector to scale, in place of `scaleTargetRef`. A replica is then a task.
                  minReplicas:
                    description: The fewest replicas while awake. 0 is short for 1, with `idle.replicas` 0.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  maxReplicas:
                    description: The most replicas.
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  idle:
                    properties:
                      replicas:
                        description: The count while idle.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      after:
                        description: How long no signal must have been awake, and no schedule's floor in force.
                        maxLength: 32
                        pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                        type: string
                      gracePeriod:
                        maxLength: 32
                        pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                        type: string
                        description: How long after its creation the Autoscaler leaves a running workload up, even if `after`
                          has passed.
                      ignoreBehavior:
                        description: Go to the idle count in one step once `after` has passed, whatever `behavior.scaleDown`
                          says.
                        type: boolean
                    type: object
                    description: The count after a while with no signal awake.
                  signals:
                    description: What to measure, through each member's own Connections. The largest wish wins.
                    items:
                      properties:
                        kafka:
                          description: The lag of a consumer group or a share group, in records.
                          properties:
                            consumerGroup:
                              maxLength: 1024
                              minLength: 1
                              type: string
                              description: The group whose lag is measured. A connector's own group by default.
                            shareGroup:
                              maxLength: 1024
                              minLength: 1
                              type: string
                              description: A share group, in place of `consumerGroup`. Its partitions do not limit the count.
                                Needs Kafka 4.2.
                            topics:
                              items:
                                maxLength: 249
                                pattern: ^[-A-Za-z0-9_.]+$
                                type: string
                              maxItems: 1024
                              minItems: 1
                              type: array
                              description: The topics to count. By default the group's live subscription, else the topics
                                that it has commits on.
                            topicPattern:
                              maxLength: 1024
                              minLength: 1
                              type: string
                              description: A regular expression that a topic's whole name must match, in place of `topics`.
                            partitions:
                              maxLength: 1024
                              pattern: ^ *[0-9]{1,9}(-[0-9]{1,9})?( *, *[0-9]{1,9}(-[0-9]{1,9})?)* *$
                              type: string
                              description: The partitions to count in each topic, like `0,3,8-11`; each part must exist in
                                some topic. All by default.
                            offsetResetPolicy:
                              enum:
                              - earliest
                              - latest
                              type: string
                              description: 'The consumer''s `auto.offset.reset`, or a share group''s `share.auto.offset.reset`;
                                a connector''s own by default.

                                Unless it is `earliest`, the workload stays awake until every partition has a commit.'
                            isolationLevel:
                              enum:
                              - read_committed
                              - read_uncommitted
                              type: string
                              description: 'The consumer''s isolation level: by default `read_uncommitted`, as in Kafka''s
                                own consumer.'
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
                          - message: set at most one of consumerGroup and shareGroup
                            rule: '(has(self.consumerGroup) ? 1 : 0) + (has(self.shareGroup) ? 1 : 0) <= 1'
                        prometheus:
                          description: The result of an instant query.
                          properties:
                            query:
                              description: An instant query that gives a vector or a scalar.
                              maxLength: 16384
                              minLength: 1
                              type: string
                            arrivalQuery:
                              maxLength: 16384
                              minLength: 1
                              type: string
                              description: 'For `maxDelay`, where `query` gives the items that wait in a queue: how many arrive
                                each second.'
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
                        kafkaConnect:
                          description: The tasks wanted of a Connect cluster, over all its connectors. It scales the workers.
                          properties: {}
                          type: object
                        activemq:
                          description: The unacknowledged messages in an ActiveMQ Classic queue.
                          properties:
                            broker:
                              description: The broker's name.
                              maxLength: 512
                              minLength: 1
                              type: string
                            queue:
                              description: The queue's name.
                              maxLength: 512
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What it means when the broker runs, and has no such queue.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - broker
                          - queue
                          type: object
                        artemis:
                          description: The unacknowledged messages in an Artemis queue.
                          properties:
                            broker:
                              description: The broker's name.
                              maxLength: 512
                              minLength: 1
                              type: string
                            queue:
                              description: The queue's name.
                              maxLength: 512
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What it means when the broker runs, and has no such queue.
                              enum:
                              - Error
                              - Zero
                              type: string
                            address:
                              maxLength: 512
                              minLength: 1
                              type: string
                              description: The queue's address; its own name by default.
                            routingType:
                              description: The queue's routing type.
                              enum:
                              - Anycast
                              - Multicast
                              type: string
                          required:
                          - broker
                          - queue
                          type: object
                        aws:
                          description: The messages in an SQS queue, the open shards of a Kinesis stream, or a CloudWatch
                            metric.
                          properties:
                            sqs:
                              properties:
                                queueUrl:
                                  maxLength: 512
                                  pattern: ^https?://[^\s/?#@]+(/[^\s/?#]+)+$
                                  type: string
                                  description: 'The queue''s URL. It only names the queue: requests go to the Connection''s
                                    endpoint.'
                                queueName:
                                  maxLength: 80
                                  pattern: ^[-A-Za-z0-9_]+(\.fifo)?$
                                  type: string
                                  description: The name of a queue in the login's own account.
                                inFlight:
                                  description: Count the messages that were received and not yet deleted, too. They keep the
                                    signal awake either way.
                                  type: boolean
                                delayed:
                                  description: Count the messages whose delay has not passed, too.
                                  type: boolean
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of queueUrl and queueName
                                rule: '(has(self.queueUrl) ? 1 : 0) + (has(self.queueName) ? 1 : 0) == 1'
                              description: The messages in a queue.
                            kinesis:
                              properties:
                                streamName:
                                  description: The stream whose open shards are counted.
                                  maxLength: 128
                                  pattern: ^[-A-Za-z0-9_.]+$
                                  type: string
                              required:
                              - streamName
                              type: object
                              description: The open shards of a stream.
                            cloudWatch:
                              properties:
                                metric:
                                  properties:
                                    namespace:
                                      description: The metric's namespace, like `AWS/SQS`.
                                      maxLength: 255
                                      minLength: 1
                                      type: string
                                    name:
                                      description: The metric's name.
                                      maxLength: 255
                                      minLength: 1
                                      type: string
                                    dimensions:
                                      description: All of its dimensions.
                                      items:
                                        properties:
                                          name:
                                            description: The dimension's name.
                                            maxLength: 255
                                            minLength: 1
                                            type: string
                                          value:
                                            description: Its value.
                                            maxLength: 1024
                                            minLength: 1
                                            type: string
                                        required:
                                        - name
                                        - value
                                        type: object
                                      maxItems: 30
                                      type: array
                                    statistic:
                                      description: 'How the data of a period is summed up: `Average`, `Sum`, `Maximum`, `p99`
                                        and so on.'
                                      maxLength: 64
                                      minLength: 1
                                      type: string
                                    unit:
                                      maxLength: 32
                                      pattern: ^[A-Za-z/]+$
                                      type: string
                                      description: Read only the data that was stored with this unit.
                                  required:
                                  - namespace
                                  - name
                                  type: object
                                  description: One metric.
                                expression:
                                  maxLength: 2048
                                  minLength: 1
                                  type: string
                                  description: A Metrics Insights query or a math expression that gives one series.
                                period:
                                  maxLength: 32
                                  pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                                  type: string
                                  description: 'The time that one data point covers: 1s, 5s, 10s, 20s, 30s or whole minutes,
                                    up to 24h. 5m by default.'
                                window:
                                  maxLength: 32
                                  pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                                  type: string
                                  description: 'How far back to look for the newest data point: 1 to 1,440 periods. One period
                                    by default.'
                                offset:
                                  maxLength: 32
                                  pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                                  type: string
                                  description: 'How long a period''s data is given to arrive, up to 24h: 2m by default, or
                                    10s for a period under a minute.'
                                accountId:
                                  maxLength: 12
                                  pattern: ^[0-9]{12}$
                                  type: string
                                  description: The source account, when the login belongs to a monitoring account.
                                onEmpty:
                                  description: What a window with no data means.
                                  enum:
                                  - Error
                                  - Zero
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of metric and expression
                                rule: '(has(self.metric) ? 1 : 0) + (has(self.expression) ? 1 : 0) == 1'
                              description: The newest data point of a metric or an expression.
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of sqs, kinesis and cloudWatch
                            rule: '(has(self.sqs) ? 1 : 0) + (has(self.kinesis) ? 1 : 0) + (has(self.cloudWatch) ? 1 : 0)
                              == 1'
                        azureEventHubs:
                          description: The events of an Azure event hub after a consumer group's checkpoints.
                          properties:
                            eventHub:
                              maxLength: 256
                              pattern: ^[$A-Za-z0-9][-A-Za-z0-9_.]*$
                              type: string
                              description: Its name; the connection string's `EntityPath` by default.
                            consumerGroup:
                              description: The consumer group.
                              maxLength: 256
                              pattern: ^[$A-Za-z0-9][-A-Za-z0-9_.]*$
                              type: string
                            container:
                              description: The container of the checkpoints.
                              maxLength: 63
                              minLength: 3
                              pattern: ^(\$[a-z]+|[a-z0-9](-?[a-z0-9])+)$
                              type: string
                            checkpointFormat:
                              description: How the consumers' library stores them.
                              enum:
                              - BlobMetadata
                              - Dapr
                              - Legacy
                              - LegacyFunctions
                              - LegacyGo
                              type: string
                          required:
                          - container
                          type: object
                        azureLogAnalytics:
                          description: The result of a query in Azure Log Analytics.
                          properties:
                            query:
                              description: KQL that gives one row, whose first column is a number.
                              maxLength: 16384
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What no row, or a null, means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - query
                          type: object
                        azureMonitor:
                          description: The newest whole minute of a metric in Azure Monitor.
                          properties:
                            resourceId:
                              description: The resource, like `/subscriptions/ID/resourceGroups/GROUP/providers/...`.
                              maxLength: 1024
                              pattern: ^/subscriptions(/[^/\s]+)+$
                              type: string
                            metric:
                              description: The metric's name.
                              maxLength: 512
                              pattern: ^[^,]+$
                              type: string
                            metricNamespace:
                              maxLength: 2048
                              minLength: 1
                              type: string
                              description: Its namespace, for a custom metric.
                            aggregation:
                              description: How a minute's data is summed up.
                              enum:
                              - Average
                              - Count
                              - Maximum
                              - Minimum
                              - Total
                              type: string
                            filter:
                              maxLength: 2048
                              minLength: 1
                              type: string
                              description: A filter on its dimensions, like `EntityName eq 'orders'`.
                            window:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: 'How far back to look for a point: 5m by default, from 1m to 24h.'
                            offset:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: 'How long a minute''s data is given to arrive: 1m by default, up to 24h.'
                            onEmpty:
                              description: What a window with no data means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - resourceId
                          - metric
                          type: object
                        azurePipelines:
                          description: The unfinished jobs of an agent pool in Azure Pipelines.
                          properties:
                            poolName:
                              maxLength: 2048
                              minLength: 1
                              type: string
                              description: The pool's name.
                            poolId:
                              maximum: 2147483647
                              minimum: 1
                              type: integer
                              description: Its id in the organization.
                            parent:
                              maxLength: 2048
                              minLength: 1
                              type: string
                              description: Count only the jobs that this agent could run.
                            demands:
                              description: Count only the jobs whose demands match these.
                              items:
                                maxLength: 2048
                                minLength: 1
                                type: string
                              maxItems: 64
                              type: array
                            match:
                              description: Which side must have all the other's demands.
                              enum:
                              - AgentHasAll
                              - JobHasAll
                              - Exact
                              type: string
                            ignoreCase:
                              description: Compare demands without regard to case.
                              type: boolean
                            inFlight:
                              description: Count running jobs too. They keep the signal awake either way.
                              type: boolean
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of poolName and poolId
                            rule: '(has(self.poolName) ? 1 : 0) + (has(self.poolId) ? 1 : 0) == 1'
                        azureServiceBus:
                          description: The active messages of an Azure Service Bus queue or subscription.
                          properties:
                            queue:
                              maxLength: 512
                              minLength: 1
                              type: string
                              description: The queue's name.
                            topic:
                              maxLength: 512
                              minLength: 1
                              type: string
                              description: The subscription's topic.
                            subscription:
                              maxLength: 512
                              minLength: 1
                              type: string
                              description: The subscription's name.
                            useRegex:
                              description: '`queue` or `subscription` is a regular expression for whole names.'
                              type: boolean
                            operation:
                              description: How the matches' counts are combined.
                              enum:
                              - Sum
                              - Max
                              - Average
                              type: string
                            onEmpty:
                              description: What it means if no name matches.
                              enum:
                              - Error
                              - Zero
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of queue and subscription
                            rule: '(has(self.queue) ? 1 : 0) + (has(self.subscription) ? 1 : 0) == 1'
                          - message: topic and subscription go together
                            rule: has(self.topic) == has(self.subscription)
                        azureStorage:
                          description: The messages in an Azure Storage queue, or the blobs in a container.
                          properties:
                            queue:
                              properties:
                                name:
                                  description: The queue's name.
                                  maxLength: 63
                                  minLength: 3
                                  pattern: ^[a-z0-9](-?[a-z0-9])+$
                                  type: string
                                visibleOnly:
                                  description: Leave out messages that are being worked on or delayed. Azure tells them apart
                                    only below 32 visible ones.
                                  type: boolean
                              required:
                              - name
                              type: object
                              description: The messages in a queue.
                            blobs:
                              properties:
                                container:
                                  description: The container's name.
                                  maxLength: 63
                                  minLength: 3
                                  pattern: ^(\$[a-z]+|[a-z0-9](-?[a-z0-9])+)$
                                  type: string
                                prefix:
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                  description: Count only the blobs whose names start with this, like `inbox/`.
                                delimiter:
                                  description: What separates folders in a name.
                                  maxLength: 16
                                  minLength: 1
                                  type: string
                                recursive:
                                  description: Count the blobs in folders below the prefix too.
                                  type: boolean
                                glob:
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                  description: Count only those whose whole name matches, like `*.{csv,json}`. `*` also matches
                                    the delimiter.
                                limit:
                                  description: How many blobs may be listed, matching or not. Past that, the value may raise
                                    a count but not lower it.
                                  maximum: 100000
                                  minimum: 1
                                  type: integer
                              required:
                              - container
                              type: object
                              description: The blobs in a container.
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of queue and blobs
                            rule: '(has(self.queue) ? 1 : 0) + (has(self.blobs) ? 1 : 0) == 1'
                        cassandra:
                          description: The number that a CQL query gives.
                          properties:
                            query:
                              description: One SELECT that gives one row with one number.
                              maxLength: 16384
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What NULL, or a result with no rows, means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - query
                          type: object
                        cron:
                          description: A fixed value while a window of time is open, and else 0. It takes no `connectionRef`.
                          properties:
                            start:
                              description: When the window opens, as a cron expression.
                              maxLength: 256
                              minLength: 1
                              type: string
                            end:
                              description: When it closes.
                              maxLength: 256
                              minLength: 1
                              type: string
                            timeZone:
                              description: The IANA time zone of both.
                              maxLength: 64
                              minLength: 1
                              type: string
                            value:
                              description: The value while it is open.
                              maximum: 2147483647
                              minimum: 1
                              type: integer
                          required:
                          - start
                          - end
                          type: object
                        datadog:
                          description: The latest point of a Datadog metric.
                          properties:
                            query:
                              maxLength: 4096
                              minLength: 1
                              type: string
                              description: A metric query, for the API.
                            datadogMetric:
                              maxLength: 317
                              pattern: ^[-a-z0-9]+/[-a-z0-9.]+$
                              type: string
                              description: A DatadogMetric as NAMESPACE/NAME, for the Cluster Agent.
                            window:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: How far back to look; 90s by default.
                            offset:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: How long before now the window ends.
                            skipPoints:
                              description: How many of the newest points to pass over.
                              maximum: 1000
                              minimum: 0
                              type: integer
                            aggregate:
                              enum:
                              - Average
                              - Max
                              type: string
                              description: How to join several series.
                            emptyValue:
                              minimum: 0
                              pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-preserve-unknown-fields: true
                              description: The value for no data, which is unknown by default.
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of query and datadogMetric
                            rule: '(has(self.query) ? 1 : 0) + (has(self.datadogMetric) ? 1 : 0) == 1'
                        elasticsearch:
                          description: One number in the answer to an Elasticsearch or OpenSearch search.
                          properties:
                            indexes:
                              description: Indexes, aliases or patterns.
                              items:
                                maxLength: 512
                                minLength: 1
                                type: string
                              maxItems: 32
                              minItems: 1
                              type: array
                            query:
                              maxLength: 16384
                              type: string
                              description: The body of the search, as JSON.
                            template:
                              maxLength: 512
                              minLength: 1
                              type: string
                              description: A stored search template.
                            parameters:
                              maxLength: 16384
                              type: string
                              description: The template's parameters, as JSON.
                            valueLocation:
                              description: Where the number is.
                              maxLength: 512
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What nothing or null there means, or patterns that match no index.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - indexes
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of query and template
                            rule: '(has(self.query) ? 1 : 0) + (has(self.template) ? 1 : 0) == 1'
                        etcd:
                          description: The number under a key of etcd.
                          properties:
                            key:
                              description: The key.
                              maxLength: 2048
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What a missing key means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - key
                          type: object
                        gcpPubsub:
                          description: The backlog of a Pub/Sub subscription, or another of Pub/Sub's metrics.
                          properties:
                            subscription:
                              maxLength: 255
                              pattern: ^[A-Za-z][-A-Za-z0-9_.~+%]*$
                              type: string
                              description: The subscription's id.
                            topic:
                              maxLength: 255
                              pattern: ^[A-Za-z][-A-Za-z0-9_.~+%]*$
                              type: string
                              description: The topic's id.
                            project:
                              maxLength: 128
                              pattern: ^[a-z0-9][-a-z0-9.:]*$
                              type: string
                              description: Its project; the Connection's by default.
                            metric:
                              description: What follows `pubsub.googleapis.com/subscription/` or `topic/`.
                              maxLength: 128
                              pattern: ^[a-z0-9_/]+$
                              type: string
                            aggregation:
                              enum:
                              - Sum
                              - Count
                              - Mean
                              - Stddev
                              - P50
                              - P95
                              - P99
                              type: string
                              description: How three minutes of a counter or a distribution are summed up.
                            window:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: 'How far back to look for a point: 5m by default, from 1m to 24h.'
                            onEmpty:
                              description: What a window with no data means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of subscription and topic
                            rule: '(has(self.subscription) ? 1 : 0) + (has(self.topic) ? 1 : 0) == 1'
                        githubRunner:
                          description: The queued and running jobs of GitHub Actions that a runner with these labels can take.
                          properties:
                            owner:
                              description: The repositories' owner.
                              maxLength: 100
                              pattern: ^[-\w.]+$
                              type: string
                            ownerKind:
                              description: What the owner is.
                              enum:
                              - Organization
                              - User
                              type: string
                            repositories:
                              description: By default, all of the owner's.
                              items:
                                maxLength: 100
                                pattern: ^[-\w.]+$
                                type: string
                              maxItems: 500
                              type: array
                            labels:
                              description: The runner's labels.
                              items:
                                maxLength: 256
                                minLength: 1
                                type: string
                              maxItems: 100
                              type: array
                            defaultLabels:
                              description: Whether it has self-hosted, linux and x64 too.
                              type: boolean
                            unlabeledJobs:
                              description: Whether it takes jobs that have no label.
                              type: boolean
                          required:
                          - owner
                          type: object
                        graphite:
                          description: The latest whole point of a Graphite series.
                          properties:
                            query:
                              description: A Graphite target that gives one series.
                              maxLength: 4096
                              minLength: 1
                              type: string
                            window:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: 'How far back to look for a point that is not null: 5m by default, from 1s to 168h.'
                            maxAge:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: A point whose step ended longer ago than this is stale. By default any point in
                                the window counts.
                            onEmpty:
                              description: What no series, only nulls or a stale point means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - query
                          type: object
                        grpc:
                          description: The metric of a plug-in, which also says whether the workload must run.
                          properties:
                            metadata:
                              description: What the plug-in gets as `scalerMetadata`, beside the Connection's entries.
                              items:
                                properties:
                                  name:
                                    description: The key in `scalerMetadata`.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  value:
                                    description: Its value. A credential belongs in the Connection's `metadata`.
                                    maxLength: 16384
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              maxItems: 64
                              type: array
                            metricName:
                              maxLength: 253
                              minLength: 1
                              type: string
                              description: The metric to read. By default, what the plug-in lists in GetMetricSpec.
                            divideByTarget:
                              description: Serve the value divided by the plug-in's own target, for a signal's target of 1.
                                The largest metric wins.
                              type: boolean
                            onInactive:
                              description: The value while IsActive is false. With `Keep`, a value above `activation` is awake
                                all the same.
                              enum:
                              - Zero
                              - Keep
                              type: string
                            push:
                              description: Also listen to StreamIsActive, so that the plug-in can wake the workload at once.
                              type: boolean
                          type: object
                        http:
                          description: One number in an HTTP endpoint's answer.
                          properties:
                            path:
                              maxLength: 2048
                              pattern: ^[/?][^\s#]*$
                              type: string
                              description: What follows the Connection's URL, like `/stats?queue=orders`. It cannot hold `..`.
                            format:
                              description: What the endpoint answers.
                              enum:
                              - JSON
                              - YAML
                              - Prometheus
                              type: string
                            valueLocation:
                              description: 'Where the number is: `queues.0.length` in JSON or YAML, `jobs{queue="orders"}`
                                in Prometheus text.'
                              maxLength: 512
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What it means when the answer has nothing, or null, at that place.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - valueLocation
                          type: object
                        huaweiCloudeye:
                          description: The latest point of a Cloud Eye metric.
                          properties:
                            namespace:
                              description: Like `SYS.ELB`.
                              maxLength: 256
                              minLength: 1
                              type: string
                            metricName:
                              description: The metric's name.
                              maxLength: 256
                              minLength: 1
                              type: string
                            dimensions:
                              description: What the metric is of.
                              items:
                                properties:
                                  name:
                                    description: Like `instance_id`.
                                    maxLength: 256
                                    minLength: 1
                                    type: string
                                  value:
                                    description: Its value.
                                    maxLength: 256
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                              maxItems: 4
                              minItems: 1
                              type: array
                            statistic:
                              description: How a period's data are joined.
                              enum:
                              - Average
                              - Max
                              - Min
                              - Sum
                              type: string
                            period:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: A point's length; 5m by default, and 1s for raw data.
                            window:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: How far back to look; at least two periods and 5m.
                            onEmpty:
                              description: What no point in the window means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - namespace
                          - metricName
                          - dimensions
                          type: object
                        ibmmq:
                          description: The depth of IBM MQ queues.
                          properties:
                            queues:
                              description: Local queues. A name may end in `*`.
                              items:
                                maxLength: 48
                                pattern: ^[A-Za-z0-9._/%]+\*?$
                                type: string
                              maxItems: 32
                              minItems: 1
                              type: array
                            operation:
                              description: How several depths become one.
                              enum:
                              - Max
                              - Sum
                              - Average
                              type: string
                          required:
                          - queues
                          type: object
                        influxdb:
                          description: The number that an InfluxDB query gives.
                          properties:
                            column:
                              maxLength: 255
                              minLength: 1
                              type: string
                              description: The column to read, if several hold numbers.
                            row:
                              description: The row to read. By default, several are an error.
                              enum:
                              - Only
                              - First
                              - Last
                              type: string
                            onEmpty:
                              description: What null, or no rows, means.
                              enum:
                              - Error
                              - Zero
                              type: string
                            query:
                              description: A query that only reads.
                              maxLength: 16384
                              minLength: 1
                              type: string
                            language:
                              description: The query's language.
                              enum:
                              - Flux
                              - InfluxQL
                              - SQL
                              type: string
                          required:
                          - query
                          type: object
                        liiklus:
                          description: The records of a Liiklus topic that a group has not acknowledged.
                          properties:
                            topic:
                              description: The topic's name.
                              maxLength: 255
                              minLength: 1
                              type: string
                            group:
                              description: The group's name.
                              maxLength: 255
                              minLength: 1
                              type: string
                            groupVersion:
                              description: The group's version.
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                          required:
                          - topic
                          - group
                          type: object
                        loki:
                          description: The result of a LogQL metric query.
                          properties:
                            query:
                              description: An instant query that gives a vector or a scalar.
                              maxLength: 4096
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What a result with no series means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - query
                          type: object
                        mongodb:
                          description: The documents that match a filter.
                          properties:
                            database:
                              maxLength: 63
                              pattern: ^[^\x00/\\. "$]+$
                              type: string
                              description: The collection's database. The Connection's by default.
                            collection:
                              description: The collection or view whose documents are counted.
                              maxLength: 255
                              pattern: ^[^\x00$.]+(\.[^\x00$.]+)*$
                              type: string
                            filter:
                              description: The documents to count, in Extended JSON, without JavaScript. All by default.
                              maxLength: 16384
                              minLength: 1
                              type: string
                            onMissing:
                              description: What a collection that does not exist means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - collection
                          type: object
                        mssql:
                          description: The number that a SQL Server query gives.
                          properties:
                            query:
                              description: One SELECT that gives one row with one number. Its transaction is rolled back.
                              maxLength: 16384
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What NULL, or a result with no rows, means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - query
                          type: object
                        mysql:
                          description: The number that a MySQL query gives.
                          properties:
                            query:
                              description: One SELECT that gives one row with one number. It runs in a read-only transaction.
                              maxLength: 16384
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What NULL, or a result with no rows, means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - query
                          type: object
                        nats:
                          description: A JetStream consumer's pending and unacknowledged messages.
                          properties:
                            stream:
                              description: The stream's name.
                              maxLength: 255
                              pattern: ^[^\s\x00-\x1f.*>/\\]+$
                              type: string
                            consumer:
                              description: The consumer's name.
                              maxLength: 255
                              pattern: ^[^\s\x00-\x1f.*>/\\]+$
                              type: string
                          required:
                          - stream
                          - consumer
                          type: object
                        newRelic:
                          description: The number that an NRQL query gives.
                          properties:
                            column:
                              maxLength: 255
                              minLength: 1
                              type: string
                              description: The column to read, if several hold numbers.
                            row:
                              description: The row to read. By default, several are an error.
                              enum:
                              - Only
                              - First
                              - Last
                              type: string
                            onEmpty:
                              description: What null, or no rows, means.
                              enum:
                              - Error
                              - Zero
                              type: string
                            query:
                              description: An NRQL query.
                              maxLength: 4096
                              minLength: 1
                              type: string
                          required:
                          - query
                          type: object
                        openstack:
                          description: A Swift container or a Gnocchi metric.
                          properties:
                            swift:
                              properties:
                                container:
                                  description: The container's name.
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                prefix:
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                  description: Count only names that begin so.
                                delimiter:
                                  maxLength: 1
                                  minLength: 1
                                  type: string
                                  description: Count each folder as one.
                                onlyFiles:
                                  description: Count no folders.
                                  type: boolean
                              required:
                              - container
                              type: object
                              description: The objects in a container.
                            gnocchi:
                              properties:
                                id:
                                  description: The metric's id.
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                aggregation:
                                  description: One of its archive policy.
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                granularity:
                                  description: One of its archive policy.
                                  maxLength: 32
                                  pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                                  type: string
                                onEmpty:
                                  description: What no recent measure means.
                                  enum:
                                  - Error
                                  - Zero
                                  type: string
                              required:
                              - id
                              - granularity
                              type: object
                              description: The latest measure of a metric.
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of swift and gnocchi
                            rule: '(has(self.swift) ? 1 : 0) + (has(self.gnocchi) ? 1 : 0) == 1'
                        pods:
                          description: The unfinished pods of this namespace that match a selector. It takes no `connectionRef`.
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
                                      rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                                        0)
                                  maxItems: 64
                                  type: array
                                  description: Further requirements, all of which must hold.
                              type: object
                              description: Which of this namespace's pods to count; `{}` is all. Those that have succeeded
                                or failed are left out.
                            groupByNode:
                              description: Count the nodes that those pods are bound to, in place of the pods.
                              type: boolean
                          required:
                          - selector
                          type: object
                        postgresql:
                          description: The number that a PostgreSQL query gives.
                          properties:
                            query:
                              description: One SELECT that gives one row with one number. It runs in a read-only transaction.
                              maxLength: 16384
                              minLength: 1
                              type: string
                            onEmpty:
                              description: What NULL, or a result with no rows, means.
                              enum:
                              - Error
                              - Zero
                              type: string
                          required:
                          - query
                          type: object
                        pulsar:
                          description: The unacknowledged entries of a Pulsar subscription.
                          properties:
                            topic:
                              description: Like `persistent://tenant/namespace/topic`, partitioned or not.
                              maxLength: 1024
                              pattern: ^(persistent://)?[^/:]+/[^/]+/[^/]+$
                              type: string
                            subscription:
                              description: The subscription's name.
                              maxLength: 512
                              minLength: 1
                              type: string
                          required:
                          - topic
                          - subscription
                          type: object
                        rabbitmq:
                          description: The length or a rate of RabbitMQ queues.
                          properties:
                            queue:
                              maxLength: 255
                              minLength: 1
                              type: string
                              description: The queue's name.
                            queuePattern:
                              maxLength: 1024
                              minLength: 1
                              type: string
                              description: A regular expression that RabbitMQ looks for anywhere in each queue's name. Needs
                                the management API.
                            combine:
                              description: How the queues that match make one number.
                              enum:
                              - Sum
                              - Max
                              - Average
                              type: string
                            measure:
                              description: '`Length` is ready plus unacknowledged messages. Rates, and idling on `Length`,
                                need the management API.'
                              enum:
                              - Length
                              - Ready
                              - PublishRate
                              - DeliveryRate
                              - RateRatio
                              - DrainTime
                              type: string
                            onEmpty:
                              description: What it means when `queuePattern` matches no queue. A missing `queue` is always
                                an error.
                              enum:
                              - Error
                              - Zero
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of queue and queuePattern
                            rule: '(has(self.queue) ? 1 : 0) + (has(self.queuePattern) ? 1 : 0) == 1'
                        redis:
                          description: The length of a Redis key, or what a consumer group has left of a stream.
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
                              description: The group's entries that are undelivered (`Lag`), unacknowledged (`Pending`), or
                                by default both (`Backlog`).
                          required:
                          - key
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .count
                            message: it needs consumerGroup
                            rule: '!has(self.count) || has(self.consumerGroup)'
                        scrape:
                          description: A metric of the target's own pods, added up over them. It takes no `connectionRef`.
                          properties:
                            preset:
                              enum:
                              - vllm
                              - sglang
                              - tgi
                              - triton
                              - llama-cpp
                              type: string
                              description: A model server, whose waiting and running requests are counted. Triton shows only
                                those that wait.
                            metric:
                              maxLength: 256
                              pattern: ^[A-Za-z_:][A-Za-z0-9_:]*$
                              type: string
                              description: The name of a gauge, or with `rate` of a counter, as the page has it.
                            port:
                              maxLength: 15
                              maximum: 65535
                              minimum: 1
                              x-kubernetes-int-or-string: true
                              description: A port's number, or the name of a container's port. A preset has its server's default.
                            path:
                              description: Where a pod serves Prometheus text, over plain HTTP.
                              maxLength: 512
                              pattern: ^/[-A-Za-z0-9._~/?=&%:,+]*$
                              type: string
                            matchLabels:
                              additionalProperties:
                                maxLength: 256
                                type: string
                              type: object
                              description: Count only the series whose labels have these values.
                            rate:
                              description: Take a counter's increase a second, over the last 15 s.
                              type: boolean
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of preset and metric
                            rule: '(has(self.preset) ? 1 : 0) + (has(self.metric) ? 1 : 0) == 1'
                          - fieldPath: .port
                            message: metric needs a port
                            rule: '!has(self.metric) || has(self.port)'
                          - fieldPath: .rate
                            message: a preset reads gauges; for a rate, name a counter in metric
                            rule: '!has(self.preset) || !has(self.rate) || !self.rate'
                        seleniumGrid:
                          description: The queued and running sessions of Selenium Grid for one kind of node.
                          properties:
                            browserName:
                              description: The browser that requests ask for.
                              maxLength: 128
                              type: string
                            sessionBrowserName:
                              description: Its name on the nodes, if that differs.
                              maxLength: 128
                              type: string
                            browserVersion:
                              description: The nodes' version. If empty, only what names no version counts.
                              maxLength: 128
                              type: string
                            platformName:
                              description: The nodes' platform. If empty, only what names no platform counts.
                              maxLength: 128
                              type: string
                            managedDownloads:
                              description: Whether the nodes serve `se:downloadsEnabled`.
                              type: boolean
                            capabilities:
                              description: Further capabilities that must be equal, as JSON.
                              maxLength: 4096
                              type: string
                          type: object
                        solace:
                          description: The messages, bytes or receive rate of a Solace queue.
                          properties:
                            vpn:
                              description: The Message VPN.
                              maxLength: 32
                              minLength: 1
                              type: string
                            queue:
                              description: The queue's name.
                              maxLength: 200
                              minLength: 1
                              type: string
                            measure:
                              description: Unacknowledged messages, their bytes, or messages a second.
                              enum:
                              - Messages
                              - SpoolUsage
                              - ReceiveRate
                              type: string
                          required:
                          - vpn
                          - queue
                          type: object
                        stan:
                          description: The messages of a NATS Streaming channel that a durable queue group has not been sent.
                          properties:
                            channel:
                              description: The channel's name.
                              maxLength: 255
                              minLength: 1
                              type: string
                            durableName:
                              description: The subscription's durable name.
                              maxLength: 255
                              minLength: 1
                              type: string
                            queueGroup:
                              description: The queue group's name.
                              maxLength: 255
                              minLength: 1
                              type: string
                          required:
                          - channel
                          - durableName
                          - queueGroup
                          type: object
                        temporal:
                          description: The tasks that wait in a Temporal task queue.
                          properties:
                            taskQueue:
                              description: The task queue's name.
                              maxLength: 1000
                              minLength: 1
                              type: string
                            types:
                              description: The kinds of task to count; all by default.
                              items:
                                enum:
                                - Workflow
                                - Activity
                                - Nexus
                                type: string
                              maxItems: 3
                              minItems: 1
                              type: array
                            deployment:
                              properties:
                                name:
                                  description: The Worker Deployment's name.
                                  maxLength: 1000
                                  minLength: 1
                                  type: string
                                buildId:
                                  description: The version's build id.
                                  maxLength: 1000
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              - buildId
                              type: object
                              description: Count only this version's tasks.
                            buildIds:
                              items:
                                maxLength: 255
                                type: string
                              maxItems: 10
                              type: array
                              description: For the older versioning by rules. The empty id is the unversioned queue.
                            allActive:
                              type: boolean
                              description: With that versioning, count every active build too.
                            awakeWhileRunning:
                              maxLength: 1000
                              minLength: 1
                              type: string
                              description: Stay awake while a workflow of this task queue runs.
                          required:
                          - taskQueue
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .deployment
                            message: it does not go with buildIds or allActive
                            rule: '!has(self.deployment) || !(has(self.buildIds) || has(self.allActive))'
                        name:
                          description: Unique in this Autoscaler.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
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
                          description: The system to ask. For a connector's Kafka signal, the `kafkaRef` of its Connection
                            by default.
                        target:
                          oneOf:
                          - required:
                            - averageValue
                          - required:
                            - value
                          - required:
                            - maxDelay
                          properties:
                            averageValue:
                              exclusiveMinimum: true
                              minimum: 0
                              pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-preserve-unknown-fields: true
                              description: 'How much one replica should carry: the wish is the value divided by this.'
                            value:
                              exclusiveMinimum: true
                              minimum: 0
                              pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-preserve-unknown-fields: true
                              description: What the value itself should be, for one that falls as replicas are added, like
                                a latency.
                            maxDelay:
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                              description: How long an item of a queue may wait. Weir works the count out from the arrivals
                                and the backlog.
                            replicaThroughput:
                              exclusiveMinimum: true
                              minimum: 0
                              pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                              x-kubernetes-preserve-unknown-fields: true
                              description: 'With `maxDelay`: the records a second that one busy replica gets through. Learned
                                by default.'
                            concurrency:
                              maximum: 2147483647
                              minimum: 1
                              type: integer
                              description: 'With `maxDelay`: how many items one replica works on at once, 1 by default. Any
                                more that it holds still wait.'
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .maxDelay
                            message: must be between 1s and 24h
                            rule: '!has(self.maxDelay) || (duration(self.maxDelay) >= duration(''1s'') && duration(self.maxDelay)
                              <= duration(''24h''))'
                          description: What turns the value into a wish for replicas. Needed unless the formula stands in
                            for this signal.
                        activation:
                          description: The signal is awake above this value, in the source's own unit.
                          minimum: 0
                          pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-preserve-unknown-fields: true
                        forecast:
                          properties:
                            lead:
                              description: 'How long before the predicted load its replicas are asked for, up to 24h: the
                                time that one takes to start.'
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                            ownJob:
                              description: A job of your own writes the forecast's ConfigMap, so Weir makes no CronJob.
                              type: boolean
                            schedule:
                              maxLength: 256
                              minLength: 1
                              type: string
                              description: When Weir's job runs, as a cron expression in UTC. Hourly by default, at a minute
                                that differs by signal.
                            history:
                              description: 'How much of the past the job reads: 72h to 2160h, at least 66h more than `horizon`,
                                at most 11,000 steps.'
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                            horizon:
                              description: 'How far the job predicts: 10m to 168h, at most 4,000 steps. Keep it above `lead`
                                plus the gap between runs.'
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                            step:
                              description: 'The time between two points, of the history and of the forecast: 1m to 1h, and
                                a whole fraction of a day.'
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                          type: object
                          description: Predict the load, and ask for its replicas ahead of it.
                        share:
                          maxLength: 19
                          pattern: ^[1-9][0-9]{0,8}/[1-9][0-9]{0,8}$
                          type: string
                          description: The part of the wish and of the partitions that is this Autoscaler's, like `2/3`. A
                            FleetAutoscaler sets it.
                        scope:
                          description: 'Shared: every member sees the same value, and takes its share of the wish. Local:
                            each sees only its own.'
                          enum:
                          - Shared
                          - Local
                          type: string
                      required:
                      - name
                      - scope
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of kafka, prometheus, kafkaConnect, activemq, artemis, aws, azureEventHubs,
                          azureLogAnalytics, azureMonitor, azurePipelines, azureServiceBus, azureStorage, cassandra, cron,
                          datadog, elasticsearch, etcd, gcpPubsub, githubRunner, graphite, grpc, http, huaweiCloudeye, ibmmq,
                          influxdb, liiklus, loki, mongodb, mssql, mysql, nats, newRelic, openstack, pods, postgresql, pulsar,
                          rabbitmq, redis, scrape, seleniumGrid, solace, stan and temporal
                        rule: '(has(self.kafka) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.kafkaConnect) ? 1 :
                          0) + (has(self.activemq) ? 1 : 0) + (has(self.artemis) ? 1 : 0) + (has(self.aws) ? 1 : 0) + (has(self.azureEventHubs)
                          ? 1 : 0) + (has(self.azureLogAnalytics) ? 1 : 0) + (has(self.azureMonitor) ? 1 : 0) + (has(self.azurePipelines)
                          ? 1 : 0) + (has(self.azureServiceBus) ? 1 : 0) + (has(self.azureStorage) ? 1 : 0) + (has(self.cassandra)
                          ? 1 : 0) + (has(self.cron) ? 1 : 0) + (has(self.datadog) ? 1 : 0) + (has(self.elasticsearch) ? 1
                          : 0) + (has(self.etcd) ? 1 : 0) + (has(self.gcpPubsub) ? 1 : 0) + (has(self.githubRunner) ? 1 :
                          0) + (has(self.graphite) ? 1 : 0) + (has(self.grpc) ? 1 : 0) + (has(self.http) ? 1 : 0) + (has(self.huaweiCloudeye)
                          ? 1 : 0) + (has(self.ibmmq) ? 1 : 0) + (has(self.influxdb) ? 1 : 0) + (has(self.liiklus) ? 1 : 0)
                          + (has(self.loki) ? 1 : 0) + (has(self.mongodb) ? 1 : 0) + (has(self.mssql) ? 1 : 0) + (has(self.mysql)
                          ? 1 : 0) + (has(self.nats) ? 1 : 0) + (has(self.newRelic) ? 1 : 0) + (has(self.openstack) ? 1 :
                          0) + (has(self.pods) ? 1 : 0) + (has(self.postgresql) ? 1 : 0) + (has(self.pulsar) ? 1 : 0) + (has(self.rabbitmq)
                          ? 1 : 0) + (has(self.redis) ? 1 : 0) + (has(self.scrape) ? 1 : 0) + (has(self.seleniumGrid) ? 1
                          : 0) + (has(self.solace) ? 1 : 0) + (has(self.stan) ? 1 : 0) + (has(self.temporal) ? 1 : 0) == 1'
                      - fieldPath: .connectionRef
                        message: cron or pods or scrape takes no connectionRef
                        rule: '!(has(self.cron) || has(self.pods) || has(self.scrape)) || !has(self.connectionRef)'
                      - fieldPath: .name
                        message: kafka-consumer-lag, status and finalize are reserved names
                        rule: '!(self.name in [''kafka-consumer-lag'', ''status'', ''finalize''])'
                      - fieldPath: .target.maxDelay
                        message: maxDelay is only for a signal of kafka, prometheus, aws, azureServiceBus, azureStorage, nats,
                          pulsar, rabbitmq or redis
                        rule: '!has(self.target) || !has(self.target.maxDelay) || has(self.kafka) || has(self.prometheus)
                          || has(self.aws) || has(self.azureServiceBus) || has(self.azureStorage) || has(self.nats) || has(self.pulsar)
                          || has(self.rabbitmq) || has(self.redis)'
                      - fieldPath: .share
                        message: the fleet sets it from the weights
                        rule: '!has(self.share)'
                      - fieldPath: .scope
                        message: cron or pods or scrape reads a member's own pods, so it is Local
                        rule: '!(has(self.cron) || has(self.pods) || has(self.scrape)) || self.scope == ''Local'''
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  formula:
                    properties:
                      expression:
                        description: 'Arithmetic in CEL over the signals'' names, with `_` for `-`: `math.greatest(backlog
                          / 10, requests)`.


                          `during(''START'', ''END'', ''ZONE'')` is true within that cron window.'
                        maxLength: 2048
                        minLength: 1
                        type: string
                      target:
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          averageValue:
                            exclusiveMinimum: true
                            minimum: 0
                            pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-preserve-unknown-fields: true
                            description: 'How much one replica should carry: the wish is the value divided by this.'
                          value:
                            exclusiveMinimum: true
                            minimum: 0
                            pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-preserve-unknown-fields: true
                            description: What the value itself should be, for one that falls as replicas are added, like a
                              latency.
                        type: object
                        description: What turns its value into a wish for replicas.
                      activation:
                        description: It is awake above this value.
                        minimum: 0
                        pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                    - expression
                    - target
                    type: object
                    description: One value worked out from signals. It stands in for those that it names.
                  metrics:
                    description: Native autoscaling/v2 metrics, beside the signals.
                    items:
                      properties:
                        type:
                          description: Which of the other fields is set.
                          enum:
                          - Resource
                          - ContainerResource
                          - Pods
                          - Object
                          - External
                          type: string
                        resource:
                          properties:
                            name:
                              description: '`cpu` or `memory`.'
                              maxLength: 253
                              pattern: ^[^/%]*[^/%.][^/%]*$
                              type: string
                            target:
                              properties:
                                type:
                                  description: Which of the other fields is set.
                                  enum:
                                  - Utilization
                                  - Value
                                  - AverageValue
                                  type: string
                                value:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for the total.
                                averageValue:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for each replica.
                                averageUtilization:
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                  description: The target as a percentage of the pods' requests.
                              required:
                              - type
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .averageUtilization
                                message: averageUtilization is needed by, and only by, type Utilization
                                rule: has(self.averageUtilization) == (self.type == 'Utilization')
                              description: Utilization or AverageValue.
                          required:
                          - name
                          - target
                          type: object
                          description: A resource of the pods.
                        containerResource:
                          properties:
                            name:
                              description: '`cpu` or `memory`.'
                              maxLength: 253
                              pattern: ^[^/%]*[^/%.][^/%]*$
                              type: string
                            target:
                              properties:
                                type:
                                  description: Which of the other fields is set.
                                  enum:
                                  - Utilization
                                  - Value
                                  - AverageValue
                                  type: string
                                value:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for the total.
                                averageValue:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for each replica.
                                averageUtilization:
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                  description: The target as a percentage of the pods' requests.
                              required:
                              - type
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .averageUtilization
                                message: averageUtilization is needed by, and only by, type Utilization
                                rule: has(self.averageUtilization) == (self.type == 'Utilization')
                              description: Utilization or AverageValue.
                            container:
                              description: The container's name.
                              maxLength: 253
                              pattern: ^[^/%]*[^/%.][^/%]*$
                              type: string
                          required:
                          - name
                          - target
                          - container
                          type: object
                          description: A resource of one container of the pods.
                        pods:
                          properties:
                            metric:
                              properties:
                                name:
                                  description: The metric's name.
                                  maxLength: 253
                                  pattern: ^[^/%]*[^/%.][^/%]*$
                                  type: string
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
                                          rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values)
                                            > 0)
                                      maxItems: 64
                                      type: array
                                      description: Further requirements, all of which must hold.
                                  type: object
                                  description: Narrows the metric's series.
                              required:
                              - name
                              type: object
                              description: Which metric.
                            target:
                              properties:
                                type:
                                  description: Which of the other fields is set.
                                  enum:
                                  - Utilization
                                  - Value
                                  - AverageValue
                                  type: string
                                value:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for the total.
                                averageValue:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for each replica.
                                averageUtilization:
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                  description: The target as a percentage of the pods' requests.
                              required:
                              - type
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .averageUtilization
                                message: averageUtilization is needed by, and only by, type Utilization
                                rule: has(self.averageUtilization) == (self.type == 'Utilization')
                              description: Its target.
                          required:
                          - metric
                          - target
                          type: object
                          description: A custom metric of each pod.
                        object:
                          properties:
                            metric:
                              properties:
                                name:
                                  description: The metric's name.
                                  maxLength: 253
                                  pattern: ^[^/%]*[^/%.][^/%]*$
                                  type: string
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
                                          rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values)
                                            > 0)
                                      maxItems: 64
                                      type: array
                                      description: Further requirements, all of which must hold.
                                  type: object
                                  description: Narrows the metric's series.
                              required:
                              - name
                              type: object
                              description: Which metric.
                            target:
                              properties:
                                type:
                                  description: Which of the other fields is set.
                                  enum:
                                  - Utilization
                                  - Value
                                  - AverageValue
                                  type: string
                                value:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for the total.
                                averageValue:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for each replica.
                                averageUtilization:
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                  description: The target as a percentage of the pods' requests.
                              required:
                              - type
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .averageUtilization
                                message: averageUtilization is needed by, and only by, type Utilization
                                rule: has(self.averageUtilization) == (self.type == 'Utilization')
                              description: Its target.
                            describedObject:
                              properties:
                                apiVersion:
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9]+$
                                  type: string
                                  description: Its group and version.
                                kind:
                                  description: Its kind.
                                  maxLength: 253
                                  pattern: ^[^/%]*[^/%.][^/%]*$
                                  type: string
                                name:
                                  description: Its name.
                                  maxLength: 253
                                  pattern: ^[^/%]*[^/%.][^/%]*$
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                              description: The object that the metric describes.
                          required:
                          - metric
                          - target
                          - describedObject
                          type: object
                          description: A custom metric of one object.
                        external:
                          properties:
                            metric:
                              properties:
                                name:
                                  description: The metric's name.
                                  maxLength: 253
                                  pattern: ^[^/%]*[^/%.][^/%]*$
                                  type: string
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
                                          rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values)
                                            > 0)
                                      maxItems: 64
                                      type: array
                                      description: Further requirements, all of which must hold.
                                  type: object
                                  description: Narrows the metric's series.
                              required:
                              - name
                              type: object
                              description: Which metric.
                            target:
                              properties:
                                type:
                                  description: Which of the other fields is set.
                                  enum:
                                  - Utilization
                                  - Value
                                  - AverageValue
                                  type: string
                                value:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for the total.
                                averageValue:
                                  exclusiveMinimum: true
                                  minimum: 0
                                  pattern: ^\+?(0*[1-9][0-9]*\.?[0-9]*|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: The target for each replica.
                                averageUtilization:
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                  description: The target as a percentage of the pods' requests.
                              required:
                              - type
                              type: object
                              x-kubernetes-validations:
                              - fieldPath: .averageUtilization
                                message: averageUtilization is needed by, and only by, type Utilization
                                rule: has(self.averageUtilization) == (self.type == 'Utilization')
                              description: Its target.
                          required:
                          - metric
                          - target
                          type: object
                          description: An external metric.
                      required:
                      - type
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of resource, containerResource, pods, object and external
                        rule: '(has(self.resource) ? 1 : 0) + (has(self.containerResource) ? 1 : 0) + (has(self.pods) ? 1
                          : 0) + (has(self.object) ? 1 : 0) + (has(self.external) ? 1 : 0) == 1'
                      - fieldPath: .resource
                        message: resource is needed by, and only by, type Resource
                        rule: has(self.resource) == (self.type == 'Resource')
                      - fieldPath: .containerResource
                        message: containerResource is needed by, and only by, type ContainerResource
                        rule: has(self.containerResource) == (self.type == 'ContainerResource')
                      - fieldPath: .pods
                        message: pods is needed by, and only by, type Pods
                        rule: has(self.pods) == (self.type == 'Pods')
                      - fieldPath: .object
                        message: object is needed by, and only by, type Object
                        rule: has(self.object) == (self.type == 'Object')
                      - fieldPath: .external
                        message: external is needed by, and only by, type External
                        rule: has(self.external) == (self.type == 'External')
                      - message: Resource and ContainerResource take a target of type Utilization or AverageValue, Pods takes
                          AverageValue, and Object and External take Value or AverageValue
                        rule: (!has(self.resource) || self.resource.target.type != 'Value') && (!has(self.containerResource)
                          || self.containerResource.target.type != 'Value') && (!has(self.pods) || self.pods.target.type ==
                          'AverageValue') && (!has(self.object) || self.object.target.type != 'Utilization') && (!has(self.external)
                          || self.external.target.type != 'Utilization')
                    maxItems: 32
                    type: array
                  behavior:
                    properties:
                      scaleUp:
                        properties:
                          stabilizationWindowSeconds:
                            maximum: 3600
                            minimum: 0
                            type: integer
                            description: How far back the HPA looks for a wish that speaks against the change.
                          selectPolicy:
                            enum:
                            - Max
                            - Min
                            - Disabled
                            type: string
                            description: Which policy wins.
                          policies:
                            items:
                              properties:
                                type:
                                  description: The unit of `value`.
                                  enum:
                                  - Pods
                                  - Percent
                                  type: string
                                value:
                                  description: The largest change in one period.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                periodSeconds:
                                  description: The period.
                                  maximum: 1800
                                  minimum: 1
                                  type: integer
                              required:
                              - type
                              - value
                              - periodSeconds
                              type: object
                            maxItems: 16
                            minItems: 1
                            type: array
                            description: Limits on the rate of change.
                          tolerance:
                            minimum: 0
                            pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-preserve-unknown-fields: true
                            description: The relative change to ignore. Clusters without the HPAConfigurableTolerance gate
                              drop it.
                        type: object
                        description: Rules for adding replicas.
                      scaleDown:
                        properties:
                          stabilizationWindowSeconds:
                            maximum: 3600
                            minimum: 0
                            type: integer
                            description: How far back the HPA looks for a wish that speaks against the change.
                          selectPolicy:
                            enum:
                            - Max
                            - Min
                            - Disabled
                            type: string
                            description: Which policy wins.
                          policies:
                            items:
                              properties:
                                type:
                                  description: The unit of `value`.
                                  enum:
                                  - Pods
                                  - Percent
                                  type: string
                                value:
                                  description: The largest change in one period.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                periodSeconds:
                                  description: The period.
                                  maximum: 1800
                                  minimum: 1
                                  type: integer
                              required:
                              - type
                              - value
                              - periodSeconds
                              type: object
                            maxItems: 16
                            minItems: 1
                            type: array
                            description: Limits on the rate of change.
                          tolerance:
                            minimum: 0
                            pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                            x-kubernetes-preserve-unknown-fields: true
                            description: The relative change to ignore. Clusters without the HPAConfigurableTolerance gate
                              drop it.
                        type: object
                        description: Rules for removing replicas.
                    type: object
                    description: The HPA's native `behavior`. Connectors, Connect workers and `maxDelay` have defaults of
                      their own.
                  schedules:
                    description: Windows of time that set a floor, a ceiling or both.
                    items:
                      properties:
                        name:
                          description: Unique in this Autoscaler.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        start:
                          description: When the window opens, as a cron expression of five fields, or six with seconds first.
                          maxLength: 256
                          minLength: 1
                          type: string
                        end:
                          description: When it closes.
                          maxLength: 256
                          minLength: 1
                          type: string
                        timeZone:
                          description: The IANA time zone of both.
                          maxLength: 64
                          minLength: 1
                          type: string
                        minReplicas:
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                          description: The floor while it is open, in place of the spec's. Above 0 it also keeps the workload
                            awake.
                        maxReplicas:
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                          description: The ceiling while it is open, in place of the spec's. 0 turns the workload off.
                        priority:
                          description: Where open windows disagree, the higher wins.
                          maximum: 2147483647
                          minimum: -2147483648
                          type: integer
                      required:
                      - name
                      - start
                      - end
                      type: object
                      x-kubernetes-validations:
                      - message: set minReplicas, maxReplicas or both
                        rule: has(self.minReplicas) || has(self.maxReplicas)
                      - fieldPath: .minReplicas
                        message: minReplicas must not be above maxReplicas
                        rule: '!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas <= self.maxReplicas'
                      - fieldPath: .end
                        message: start and end must differ
                        rule: self.start != self.end
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  fallback:
                    properties:
                      replicas:
                        description: The floor while a signal is unknown, if the usual one is lower. 0 leaves an idle workload
                          idle.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      after:
                        description: How long it must have been unknown.
                        maxLength: 32
                        pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                        type: string
                    type: object
                    description: A floor while a signal is unknown. Without it, an idle workload is woken to its usual floor
                      after a minute.
                  staging:
                    properties:
                      scaleUp:
                        properties:
                          percent:
                            description: How much of the whole gap each step closes, rounded up to whole pods.
                            maximum: 100
                            minimum: 1
                            type: integer
                          interval:
                            description: The least time between two steps.
                            maxLength: 32
                            pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                            type: string
                        required:
                        - percent
                        - interval
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .interval
                          message: interval must be at least 1s
                          rule: '!has(self.interval) || duration(self.interval) >= duration(''1s'')'
                        description: The pace of a rise. Without it, a rise is immediate.
                      scaleDown:
                        properties:
                          percent:
                            description: How much of the whole gap each step closes, rounded up to whole pods.
                            maximum: 100
                            minimum: 1
                            type: integer
                          interval:
                            description: The least time between two steps.
                            maxLength: 32
                            pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                            type: string
                        required:
                        - percent
                        - interval
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .interval
                          message: interval must be at least 1s
                          rule: '!has(self.interval) || duration(self.interval) >= duration(''1s'')'
                        description: The pace of a fall. Without it, a fall is immediate.
                      cutoff:
                        properties:
                          observation:
                            description: How long a pod stays running, out of its Services, before it is removed.
                            maxLength: 32
                            pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .observation
                          message: observation must be at least 1s
                          rule: '!has(self.observation) || duration(self.observation) >= duration(''1s'')'
                        description: Take pods out of their Services for a while before they are removed.
                      guards:
                        description: Signals with a limit, whose breach pauses a change or rolls it back.
                        items:
                          properties:
                            kafka:
                              description: The lag of a consumer group or a share group, in records.
                              properties:
                                consumerGroup:
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                  description: The group whose lag is measured. A connector's own group by default.
                                shareGroup:
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                  description: A share group, in place of `consumerGroup`. Its partitions do not limit the
                                    count. Needs Kafka 4.2.
                                topics:
                                  items:
                                    maxLength: 249
                                    pattern: ^[-A-Za-z0-9_.]+$
                                    type: string
                                  maxItems: 1024
                                  minItems: 1
                                  type: array
                                  description: The topics to count. By default the group's live subscription, else the topics
                                    that it has commits on.
                                topicPattern:
                                  maxLength: 1024
                                  minLength: 1
                                  type: string
                                  description: A regular expression that a topic's whole name must match, in place of `topics`.
                                partitions:
                                  maxLength: 1024
                                  pattern: ^ *[0-9]{1,9}(-[0-9]{1,9})?( *, *[0-9]{1,9}(-[0-9]{1,9})?)* *$
                                  type: string
                                  description: The partitions to count in each topic, like `0,3,8-11`; each part must exist
                                    in some topic. All by default.
                                offsetResetPolicy:
                                  enum:
                                  - earliest
                                  - latest
                                  type: string
                                  description: 'The consumer''s `auto.offset.reset`, or a share group''s `share.auto.offset.reset`;
                                    a connector''s own by default.

                                    Unless it is `earliest`, the workload stays awake until every partition has a commit.'
                                isolationLevel:
                                  enum:
                                  - read_committed
                                  - read_uncommitted
                                  type: string
                                  description: 'The consumer''s isolation level: by default `read_uncommitted`, as in Kafka''s
                                    own consumer.'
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
                              - message: set at most one of consumerGroup and shareGroup
                                rule: '(has(self.consumerGroup) ? 1 : 0) + (has(self.shareGroup) ? 1 : 0) <= 1'
                            prometheus:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            kafkaConnect:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            activemq:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            artemis:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            aws:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            azureEventHubs:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            azureLogAnalytics:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            azureMonitor:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            azurePipelines:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            azureServiceBus:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            azureStorage:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            cassandra:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            cron:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            datadog:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            elasticsearch:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            etcd:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            gcpPubsub:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            githubRunner:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            graphite:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            grpc:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            http:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            huaweiCloudeye:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            ibmmq:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            influxdb:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            liiklus:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            loki:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            mongodb:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            mssql:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            mysql:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            nats:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            newRelic:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            openstack:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            pods:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            postgresql:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            pulsar:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            rabbitmq:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            redis:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            scrape:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            seleniumGrid:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            solace:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            stan:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            temporal:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              description: Unique among the guards.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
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
                              description: The system to ask. Every source but `cron`, `pods` and `scrape` needs one.
                            limit:
                              minProperties: 1
                              properties:
                                max:
                                  minimum: 0
                                  pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A value above this is a breach.
                                min:
                                  minimum: 0
                                  pattern: ^\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-preserve-unknown-fields: true
                                  description: A value below this is a breach.
                              type: object
                              description: The values that are healthy, in the source's own unit.
                            action:
                              description: What a breach does to a scale-down. Rollback returns to the count at which it began.
                              enum:
                              - Pause
                              - Rollback
                              type: string
                            coolDown:
                              description: How long the change stays paused after the breach has ended.
                              maxLength: 32
                              pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                              type: string
                            holdScaleUp:
                              description: Pause a scale-up too, above the floor. For what more pods make worse, like a database's
                                connections.
                              type: boolean
                          required:
                          - name
                          - limit
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of kafka, prometheus, kafkaConnect, activemq, artemis, aws, azureEventHubs,
                              azureLogAnalytics, azureMonitor, azurePipelines, azureServiceBus, azureStorage, cassandra, cron,
                              datadog, elasticsearch, etcd, gcpPubsub, githubRunner, graphite, grpc, http, huaweiCloudeye,
                              ibmmq, influxdb, liiklus, loki, mongodb, mssql, mysql, nats, newRelic, openstack, pods, postgresql,
                              pulsar, rabbitmq, redis, scrape, seleniumGrid, solace, stan and temporal
                            rule: '(has(self.kafka) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.kafkaConnect) ?
                              1 : 0) + (has(self.activemq) ? 1 : 0) + (has(self.artemis) ? 1 : 0) + (has(self.aws) ? 1 : 0)
                              + (has(self.azureEventHubs) ? 1 : 0) + (has(self.azureLogAnalytics) ? 1 : 0) + (has(self.azureMonitor)
                              ? 1 : 0) + (has(self.azurePipelines) ? 1 : 0) + (has(self.azureServiceBus) ? 1 : 0) + (has(self.azureStorage)
                              ? 1 : 0) + (has(self.cassandra) ? 1 : 0) + (has(self.cron) ? 1 : 0) + (has(self.datadog) ? 1
                              : 0) + (has(self.elasticsearch) ? 1 : 0) + (has(self.etcd) ? 1 : 0) + (has(self.gcpPubsub) ?
                              1 : 0) + (has(self.githubRunner) ? 1 : 0) + (has(self.graphite) ? 1 : 0) + (has(self.grpc) ?
                              1 : 0) + (has(self.http) ? 1 : 0) + (has(self.huaweiCloudeye) ? 1 : 0) + (has(self.ibmmq) ?
                              1 : 0) + (has(self.influxdb) ? 1 : 0) + (has(self.liiklus) ? 1 : 0) + (has(self.loki) ? 1 :
                              0) + (has(self.mongodb) ? 1 : 0) + (has(self.mssql) ? 1 : 0) + (has(self.mysql) ? 1 : 0) + (has(self.nats)
                              ? 1 : 0) + (has(self.newRelic) ? 1 : 0) + (has(self.openstack) ? 1 : 0) + (has(self.pods) ?
                              1 : 0) + (has(self.postgresql) ? 1 : 0) + (has(self.pulsar) ? 1 : 0) + (has(self.rabbitmq) ?
                              1 : 0) + (has(self.redis) ? 1 : 0) + (has(self.scrape) ? 1 : 0) + (has(self.seleniumGrid) ?
                              1 : 0) + (has(self.solace) ? 1 : 0) + (has(self.stan) ? 1 : 0) + (has(self.temporal) ? 1 : 0)
                              == 1'
                          - fieldPath: .connectionRef
                            message: cron or pods or scrape takes no connectionRef
                            rule: '!(has(self.cron) || has(self.pods) || has(self.scrape)) || !has(self.connectionRef)'
                          - fieldPath: .connectionRef
                            message: every source but cron or pods or scrape needs a connectionRef
                            rule: (has(self.cron) || has(self.pods) || has(self.scrape)) || has(self.connectionRef)
                          - fieldPath: .kafka.consumerGroup
                            message: a guard must name the consumer group, or a shareGroup
                            rule: '!has(self.kafka) || has(self.kafka.consumerGroup) || has(self.kafka.shareGroup)'
                        maxItems: 8
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    type: object
                    x-kubernetes-validations:
                    - message: set scaleUp, scaleDown, cutoff or guards
                      rule: has(self.scaleUp) || has(self.scaleDown) || has(self.cutoff) || (has(self.guards) && size(self.guards)
                        > 0)
                    description: Move a workload toward the HPA's count in steps, with a cutoff and guards.
                  busy:
                    properties:
                      signal:
                        description: A signal with a series for each pod, under the label `pod`. A pod is idle at 0. It needs
                          no target.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      maxWait:
                        description: The longest that a scale-down waits for a pod that is not idle.
                        maxLength: 32
                        pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                        type: string
                    required:
                    - signal
                    type: object
                    description: When the count falls, remove idle pods first, and wait for those with work.
                  mode:
                    description: Preview only recommends a count.
                    enum:
                    - Auto
                    - Preview
                    type: string
                  hpa:
                    properties:
                      name:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                        description: The HPA's name; the Autoscaler's by default.
                      adopt:
                        description: Take over the HPA that already scales the target.
                        type: boolean
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                        description: Labels for the HPA. The Autoscaler's own are not copied.
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                        description: Annotations for the HPA.
                    type: object
                    description: Options for the HPA that Weir makes.
                  restoreOnDelete:
                    description: When the Autoscaler is deleted, put back the count that it found.
                    type: boolean
                required:
                - maxReplicas
                type: object
                x-kubernetes-validations:
                - fieldPath: .connector
                  message: a connector has one tasks.max and cannot be split; give it an Autoscaler in one cluster
                  rule: '!has(self.connector)'
                - message: set exactly one of scaleTargetRef and connector
                  rule: '(has(self.scaleTargetRef) ? 1 : 0) + (has(self.connector) ? 1 : 0) == 1'
                - fieldPath: .minReplicas
                  message: minReplicas must not be above maxReplicas
                  rule: '!has(self.minReplicas) || self.minReplicas <= self.maxReplicas'
                - fieldPath: .signals
                  message: give at least one signal, metric or schedule
                  rule: (has(self.signals) && size(self.signals) > 0) || (has(self.schedules) && size(self.schedules) > 0)
                    || (has(self.metrics) && size(self.metrics) > 0)
                - fieldPath: .signals
                  message: each signal needs a connectionRef, except cron or pods or scrape and the Kafka signal of a connector
                    that has one
                  rule: '!has(self.signals) || self.signals.all(s, has(s.connectionRef) || (has(s.cron) || has(s.pods) ||
                    has(s.scrape)) || (has(s.kafka) && has(self.connector) && has(self.connector.connectionRef)))'
                - fieldPath: .signals
                  message: each Kafka signal of a workload needs kafka.consumerGroup or kafka.shareGroup
                  rule: '!has(self.signals) || has(self.connector) || self.signals.all(s, !has(s.kafka) || has(s.kafka.consumerGroup)
                    || has(s.kafka.shareGroup))'
                - fieldPath: .signals
                  message: each signal needs a target, unless a formula stands in for it
                  rule: '!has(self.signals) || has(self.formula) || has(self.busy) || self.signals.all(s, has(s.target))'
                - fieldPath: .idle.replicas
                  message: idle.replicas must not be above minReplicas
                  rule: '!has(self.idle) || !has(self.idle.replicas) || self.idle.replicas <= 1 || (has(self.minReplicas)
                    && self.idle.replicas <= self.minReplicas)'
                - fieldPath: .minReplicas
                  message: idling needs a signal or a schedule to wake the workload; native metrics cannot
                  rule: (has(self.signals) && size(self.signals) > 0) || (has(self.schedules) && size(self.schedules) > 0)
                    || !(has(self.idle) || (has(self.minReplicas) && self.minReplicas == 0))
                - fieldPath: .minReplicas
                  message: scrape cannot wake a workload that has no pods; add another signal, such as a gateway's requests
                  rule: '!(has(self.signals) && size(self.signals) > 0) || (has(self.schedules) && size(self.schedules) >
                    0) || self.signals.exists(s, !has(s.scrape)) || (has(self.idle) ? has(self.idle.replicas) && self.idle.replicas
                    > 0 : !has(self.minReplicas) || self.minReplicas > 0)'
                - fieldPath: .signals
                  message: scrape reads the pods of a scaleTargetRef, and a connector has none
                  rule: '!has(self.connector) || !has(self.signals) || self.signals.all(s, !has(s.scrape))'
                - fieldPath: .minReplicas
                  message: a connector always has at least one task
                  rule: '!has(self.connector) || !has(self.minReplicas) || self.minReplicas > 0'
                - fieldPath: .idle.replicas
                  message: a connector always has at least one task
                  rule: '!has(self.connector) || !has(self.idle) || (has(self.idle.replicas) && self.idle.replicas > 0)'
                - fieldPath: .schedules
                  message: a connector always has at least one task
                  rule: '!has(self.connector) || !has(self.schedules) || self.schedules.all(s, (!has(s.minReplicas) || s.minReplicas
                    > 0) && (!has(s.maxReplicas) || s.maxReplicas > 0))'
                - fieldPath: .staging
                  message: a connector cannot be staged, since each step restarts all its tasks; pace it with behavior
                  rule: '!has(self.staging) || !has(self.connector)'
                - fieldPath: .staging.cutoff
                  message: cutoff is only for a Deployment or a StatefulSet of apps/v1
                  rule: '!has(self.staging) || !has(self.staging.cutoff) || !has(self.scaleTargetRef) || ((!has(self.scaleTargetRef.apiVersion)
                    || self.scaleTargetRef.apiVersion == ''apps/v1'') && (!has(self.scaleTargetRef.kind) || self.scaleTargetRef.kind
                    in [''Deployment'', ''StatefulSet'']))'
                - fieldPath: .busy
                  message: busy is only for a Deployment or a StatefulSet of apps/v1
                  rule: '!has(self.busy) || (has(self.scaleTargetRef) && ((!has(self.scaleTargetRef.apiVersion) || self.scaleTargetRef.apiVersion
                    == ''apps/v1'') && (!has(self.scaleTargetRef.kind) || self.scaleTargetRef.kind in [''Deployment'', ''StatefulSet''])))'
                description: An Autoscaler's spec, whose counts are those of the whole fleet.
              members:
                description: The clusters. Each gets an Autoscaler with this object's namespace and name.
                items:
                  properties:
                    name:
                      description: 'Unique in this fleet. It stands for one cluster: give another cluster another name.'
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    kubeconfig:
                      type: object
                      additionalProperties:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    weight:
                      description: Its share is this, over the sum of the weights.
                      maximum: 1000000
                      minimum: 1
                      type: integer
                  required:
                  - name
                  - kubeconfig
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              membersFrom:
                description: With ResourceBinding, the target's Karmada binding names the clusters, and `members` only describes
                  them.
                enum:
                - List
                - ResourceBinding
                type: string
              redistributeAfter:
                maxLength: 32
                pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                type: string
                description: Give the share of a member that has been unreachable for this long to the others. It can pass
                  `maxReplicas`.
            required:
            - template
            type: object
            x-kubernetes-validations:
            - fieldPath: .members
              message: give at least one member, or set membersFrom
              rule: (has(self.members) && size(self.members) > 0) || (has(self.membersFrom) && self.membersFrom != 'List')
            - fieldPath: .template.maxReplicas
              message: must be at least the number of members, since an HPA's maximum is at least 1
              rule: '!has(self.members) || (has(self.membersFrom) && self.membersFrom != ''List'') || self.template.maxReplicas
                >= size(self.members)'
          status:
            properties:
              observedGeneration:
                type: integer
                description: The generation of the spec that was last looked at.
              replicas:
                maximum: 2147483647
                minimum: 0
                type: integer
                description: The sum of the members' counts as last seen. Unset while one has never been seen.
              minReplicas:
                maximum: 2147483647
                minimum: 0
                type: integer
                description: 'The effective minimum while awake: at least one replica for each member.'
              placed:
                type: string
                description: How many members have their whole share in force, as PLACED/ALL.
              members:
                description: The members, and the former ones that are still to be cleaned up.
                items:
                  properties:
                    name:
                      description: The member's name.
                      type: string
                    kubeconfig:
                      type: object
                      additionalProperties:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    weight:
                      type: integer
                      description: Unset once it is no longer a member.
                    state:
                      description: Placed, or a stable word for why it is not.
                      type: string
                    message:
                      type: string
                      description: The cause and the cure.
                    unreachableSince:
                      format: date-time
                      type: string
                      description: Since when its Autoscaler could not be read.
                    granted:
                      properties:
                        maxReplicas:
                          description: Its part of `maxReplicas`.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        share:
                          description: Its part of each Shared signal.
                          maxLength: 19
                          pattern: ^[1-9][0-9]{0,8}/[1-9][0-9]{0,8}$
                          type: string
                        schedules:
                          additionalProperties:
                            maximum: 2147483647
                            minimum: 0
                            type: integer
                          type: object
                          description: Its part of each schedule's `maxReplicas`.
                      required:
                      - maxReplicas
                      - share
                      type: object
                      description: What its Autoscaler is given. It is recorded before it is written.
                    held:
                      properties:
                        maxReplicas:
                          description: Its part of `maxReplicas`.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        share:
                          description: Its part of each Shared signal.
                          maxLength: 19
                          pattern: ^[1-9][0-9]{0,8}/[1-9][0-9]{0,8}$
                          type: string
                        schedules:
                          additionalProperties:
                            maximum: 2147483647
                            minimum: 0
                            type: integer
                          type: object
                          description: Its part of each schedule's `maxReplicas`.
                      required:
                      - maxReplicas
                      - share
                      type: object
                      description: What it may still be using, while a lowering has yet to take effect.
                    replicas:
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                      description: Its count, when last seen.
                    recordedReplicas:
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                      description: Its part of the count that the fleet's `history` has reached.
                    lastChange:
                      type: integer
                      description: The number of the last entry of its own history that the hub has seen.
                    conditions:
                      items:
                        properties:
                          type:
                            description: 'Ready, SignalsHealthy, Active, ScalingLimited, ReplicasReady, ObjectiveMet, Staging,

                              CutoffReady, BusyReady or ForecastScheduled.'
                            type: string
                          status:
                            description: Whether it holds.
                            enum:
                            - 'True'
                            - 'False'
                            - Unknown
                            type: string
                          reason:
                            description: A stable word for the cause.
                            type: string
                          message:
                            description: The cause and the cure.
                            type: string
                          lastTransitionTime:
                            description: Since when `status` has had this value.
                            format: date-time
                            type: string
                          observedGeneration:
                            description: The generation of the spec that it speaks of.
                            type: integer
                        required:
                        - type
                        - status
                        - reason
                        - message
                        - lastTransitionTime
                        - observedGeneration
                        type: object
                      type: array
                      description: Its Autoscaler's conditions, when last seen.
                  required:
                  - name
                  - kubeconfig
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              history:
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    time:
                      format: date-time
                      type: string
                    reason:
                      type: string
                  required:
                  - time
                  - from
                  - to
                  - reason
                type: array
                description: The last 30 changes of the sum of the members' counts, oldest first.
              conditions:
                description: Ready, MembersReachable, Balanced and SignalsHealthy.
                items:
                  properties:
                    type:
                      description: 'Ready, SignalsHealthy, Active, ScalingLimited, ReplicasReady, ObjectiveMet, Staging,

                        CutoffReady, BusyReady or ForecastScheduled.'
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: A stable word for the cause.
                      type: string
                    message:
                      description: The cause and the cure.
                      type: string
                    lastTransitionTime:
                      description: Since when `status` has had this value.
                      format: date-time
                      type: string
                    observedGeneration:
                      description: The generation of the spec that it speaks of.
                      type: integer
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  - observedGeneration
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
            type: object
