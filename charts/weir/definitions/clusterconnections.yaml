# Generated from weir_core/resources by `make generate`; do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterconnections.weir.dev
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: weir.dev
  names:
    kind: ClusterConnection
    plural: clusterconnections
    singular: clusterconnection
    categories:
    - weir
  scope: Cluster
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Kafka
      type: string
      jsonPath: .spec.kafka.bootstrapServers[0]
    - name: Prometheus
      type: string
      jsonPath: .spec.prometheus.url
    - name: Connect
      type: string
      jsonPath: .spec.kafkaConnect.url
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    subresources: {}
    schema:
      openAPIV3Schema:
        type: object
        description: A Connection that a platform team shares with the namespaces that it allows.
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
              kafka:
                properties:
                  bootstrapServers:
                    items:
                      maxLength: 262
                      pattern: ^(\[[0-9A-Fa-f:.]+\]|[-A-Za-z0-9_.]+):[0-9]{1,5}$
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    description: Brokers, as HOST:PORT.
                  bootstrapServersFrom:
                    properties:
                      value:
                        maxLength: 262144
                        type: string
                        description: The text itself.
                      secretKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                      configMapKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: A key of a ConfigMap.
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of value, secretKeyRef and configMapKeyRef
                      rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1
                        : 0) == 1'
                    description: The same, separated by commas, from a Secret or a ConfigMap.
                  tls:
                    properties:
                      ca:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: PEM certificates to trust in place of the system's roots.
                      cert:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: A PEM client certificate.
                      key:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: Its unencrypted PEM private key.
                    type: object
                    x-kubernetes-validations:
                    - message: cert and key go together
                      rule: has(self.cert) == has(self.key)
                    description: Turns TLS on; `{}` trusts the system's roots.
                  sasl:
                    properties:
                      mechanism:
                        description: The SASL mechanism.
                        enum:
                        - PLAIN
                        - SCRAM-SHA-256
                        - SCRAM-SHA-512
                        - OAUTHBEARER
                        - AWS_MSK_IAM
                        - GSSAPI
                        type: string
                      username:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: For PLAIN and SCRAM.
                      password:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: For PLAIN and SCRAM.
                      oauth:
                        properties:
                          tokenUrl:
                            description: The token endpoint, asked with the client-credentials grant.
                            maxLength: 2048
                            pattern: ^https?://[^\s/?#@]+(/[^\s?#]*)?$
                            type: string
                          clientId:
                            properties:
                              value:
                                maxLength: 262144
                                type: string
                                description: The text itself.
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                              configMapKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: A key of a ConfigMap.
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of value, secretKeyRef and configMapKeyRef
                              rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                                ? 1 : 0) == 1'
                            description: The client's id.
                          clientSecret:
                            properties:
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                            required:
                            - secretKeyRef
                            type: object
                            description: The client's secret.
                          scopes:
                            description: The scopes to ask for.
                            items:
                              maxLength: 2048
                              minLength: 1
                              type: string
                            maxItems: 64
                            type: array
                          tls:
                            properties:
                              ca:
                                properties:
                                  value:
                                    maxLength: 262144
                                    type: string
                                    description: The text itself.
                                  secretKeyRef:
                                    properties:
                                      name:
                                        description: The object's name.
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                        type: string
                                      key:
                                        description: The key in its data.
                                        maxLength: 253
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                        description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                    required:
                                    - name
                                    - key
                                    type: object
                                    description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                                  configMapKeyRef:
                                    properties:
                                      name:
                                        description: The object's name.
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                        type: string
                                      key:
                                        description: The key in its data.
                                        maxLength: 253
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                        description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                    required:
                                    - name
                                    - key
                                    type: object
                                    description: A key of a ConfigMap.
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of value, secretKeyRef and configMapKeyRef
                                  rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                                    ? 1 : 0) == 1'
                                description: PEM certificates to trust in place of the system's roots.
                              cert:
                                properties:
                                  value:
                                    maxLength: 262144
                                    type: string
                                    description: The text itself.
                                  secretKeyRef:
                                    properties:
                                      name:
                                        description: The object's name.
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                        type: string
                                      key:
                                        description: The key in its data.
                                        maxLength: 253
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                        description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                    required:
                                    - name
                                    - key
                                    type: object
                                    description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                                  configMapKeyRef:
                                    properties:
                                      name:
                                        description: The object's name.
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                        type: string
                                      key:
                                        description: The key in its data.
                                        maxLength: 253
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                        description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                    required:
                                    - name
                                    - key
                                    type: object
                                    description: A key of a ConfigMap.
                                type: object
                                x-kubernetes-validations:
                                - message: set exactly one of value, secretKeyRef and configMapKeyRef
                                  rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                                    ? 1 : 0) == 1'
                                description: A PEM client certificate.
                              key:
                                properties:
                                  secretKeyRef:
                                    properties:
                                      name:
                                        description: The object's name.
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                        type: string
                                      key:
                                        description: The key in its data.
                                        maxLength: 253
                                        pattern: ^[-._a-zA-Z0-9]+$
                                        type: string
                                      namespace:
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                        description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                    required:
                                    - name
                                    - key
                                    type: object
                                    description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                                required:
                                - secretKeyRef
                                type: object
                                description: Its unencrypted PEM private key.
                            type: object
                            x-kubernetes-validations:
                            - message: cert and key go together
                              rule: has(self.cert) == has(self.key)
                            description: TLS settings for the token endpoint; the system's roots by default.
                          extensions:
                            additionalProperties:
                              type: string
                            type: object
                            description: SASL extensions, such as Confluent's `logicalCluster` and `identityPoolId`.
                        required:
                        - tokenUrl
                        - clientId
                        - clientSecret
                        type: object
                        description: For OAUTHBEARER.
                      aws:
                        properties:
                          region:
                            description: The AWS region.
                            maxLength: 63
                            pattern: ^[a-z0-9-]+$
                            type: string
                          roleArn:
                            maxLength: 2048
                            minLength: 1
                            type: string
                            description: A role to assume.
                          externalId:
                            maxLength: 2048
                            minLength: 1
                            type: string
                            description: The external id that the role asks for.
                          accessKeyId:
                            properties:
                              value:
                                maxLength: 262144
                                type: string
                                description: The text itself.
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                              configMapKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: A key of a ConfigMap.
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of value, secretKeyRef and configMapKeyRef
                              rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                                ? 1 : 0) == 1'
                            description: Without it Weir uses its pod's own identity, which only a ClusterConnection may do.
                          secretAccessKey:
                            properties:
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                            required:
                            - secretKeyRef
                            type: object
                            description: The secret of `accessKeyId`.
                        required:
                        - region
                        type: object
                        x-kubernetes-validations:
                        - message: accessKeyId and secretAccessKey go together
                          rule: has(self.accessKeyId) == has(self.secretAccessKey)
                        description: For AWS_MSK_IAM.
                      kerberos:
                        properties:
                          serviceName:
                            description: The first part of the brokers' principal.
                            maxLength: 128
                            pattern: ^[-A-Za-z0-9_.]+$
                            type: string
                        type: object
                        description: For GSSAPI, which logs in with the pod's own keytab, and so only in a ClusterConnection.
                    required:
                    - mechanism
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .username
                      message: username is needed by, and only by, mechanism PLAIN or SCRAM-SHA-256 or SCRAM-SHA-512
                      rule: has(self.username) == (self.mechanism in ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'])
                    - fieldPath: .password
                      message: password is needed by, and only by, mechanism PLAIN or SCRAM-SHA-256 or SCRAM-SHA-512
                      rule: has(self.password) == (self.mechanism in ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'])
                    - fieldPath: .oauth
                      message: oauth is needed by, and only by, mechanism OAUTHBEARER
                      rule: has(self.oauth) == (self.mechanism in ['OAUTHBEARER'])
                    - fieldPath: .aws
                      message: aws is needed by, and only by, mechanism AWS_MSK_IAM
                      rule: has(self.aws) == (self.mechanism in ['AWS_MSK_IAM'])
                    - fieldPath: .kerberos
                      message: kerberos is needed by, and only by, mechanism GSSAPI
                      rule: has(self.kerberos) == (self.mechanism in ['GSSAPI'])
                    description: How to log in.
                type: object
                x-kubernetes-validations:
                - message: set exactly one of bootstrapServers and bootstrapServersFrom
                  rule: '(has(self.bootstrapServers) ? 1 : 0) + (has(self.bootstrapServersFrom) ? 1 : 0) == 1'
                description: An Apache Kafka cluster.
              prometheus:
                properties:
                  url:
                    maxLength: 2048
                    pattern: ^https?://[^\s/?#@]+(/[^\s?#]*)?$
                    type: string
                    description: The base URL, with no credentials or query in it.
                  urlFrom:
                    properties:
                      value:
                        maxLength: 262144
                        type: string
                        description: The text itself.
                      secretKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                      configMapKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: A key of a ConfigMap.
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of value, secretKeyRef and configMapKeyRef
                      rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1
                        : 0) == 1'
                    description: The same, from a Secret or a ConfigMap.
                  tls:
                    properties:
                      ca:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: PEM certificates to trust in place of the system's roots.
                      cert:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: A PEM client certificate.
                      key:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: Its unencrypted PEM private key.
                    type: object
                    x-kubernetes-validations:
                    - message: cert and key go together
                      rule: has(self.cert) == has(self.key)
                    description: TLS settings for an https URL; the system's roots by default.
                  bearerToken:
                    properties:
                      secretKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                    required:
                    - secretKeyRef
                    type: object
                    description: A token for the Authorization header.
                  basicAuth:
                    properties:
                      username:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: The user's name.
                      password:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: The user's password.
                    required:
                    - username
                    - password
                    type: object
                    description: A user and password for the Authorization header.
                  oauth:
                    properties:
                      tokenUrl:
                        description: The token endpoint, asked with the client-credentials grant.
                        maxLength: 2048
                        pattern: ^https?://[^\s/?#@]+(/[^\s?#]*)?$
                        type: string
                      clientId:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: The client's id.
                      clientSecret:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: The client's secret.
                      scopes:
                        description: The scopes to ask for.
                        items:
                          maxLength: 2048
                          minLength: 1
                          type: string
                        maxItems: 64
                        type: array
                      tls:
                        properties:
                          ca:
                            properties:
                              value:
                                maxLength: 262144
                                type: string
                                description: The text itself.
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                              configMapKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: A key of a ConfigMap.
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of value, secretKeyRef and configMapKeyRef
                              rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                                ? 1 : 0) == 1'
                            description: PEM certificates to trust in place of the system's roots.
                          cert:
                            properties:
                              value:
                                maxLength: 262144
                                type: string
                                description: The text itself.
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                              configMapKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: A key of a ConfigMap.
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of value, secretKeyRef and configMapKeyRef
                              rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                                ? 1 : 0) == 1'
                            description: A PEM client certificate.
                          key:
                            properties:
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                            required:
                            - secretKeyRef
                            type: object
                            description: Its unencrypted PEM private key.
                        type: object
                        x-kubernetes-validations:
                        - message: cert and key go together
                          rule: has(self.cert) == has(self.key)
                        description: TLS settings for the token endpoint; the system's roots by default.
                    required:
                    - tokenUrl
                    - clientId
                    - clientSecret
                    type: object
                    description: A client whose token, renewed as needed, goes in the Authorization header.
                  headers:
                    description: Further headers, such as a tenant id.
                    items:
                      properties:
                        value:
                          maxLength: 262144
                          type: string
                          description: The text itself.
                        secretKeyRef:
                          properties:
                            name:
                              description: The object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            key:
                              description: The key in its data.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            namespace:
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                              description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                          required:
                          - name
                          - key
                          type: object
                          description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        configMapKeyRef:
                          properties:
                            name:
                              description: The object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            key:
                              description: The key in its data.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            namespace:
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                              description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                          required:
                          - name
                          - key
                          type: object
                          description: A key of a ConfigMap.
                        name:
                          description: The header's name.
                          maxLength: 128
                          pattern: ^[-A-Za-z0-9_]+$
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of value, secretKeyRef and configMapKeyRef
                        rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ?
                          1 : 0) == 1'
                    maxItems: 32
                    type: array
                  aws:
                    properties:
                      region:
                        description: The AWS region.
                        maxLength: 63
                        pattern: ^[a-z0-9-]+$
                        type: string
                      roleArn:
                        maxLength: 2048
                        minLength: 1
                        type: string
                        description: A role to assume.
                      externalId:
                        maxLength: 2048
                        minLength: 1
                        type: string
                        description: The external id that the role asks for.
                      accessKeyId:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: Without it Weir uses its pod's own identity, which only a ClusterConnection may do.
                      secretAccessKey:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: The secret of `accessKeyId`.
                    required:
                    - region
                    type: object
                    x-kubernetes-validations:
                    - message: accessKeyId and secretAccessKey go together
                      rule: has(self.accessKeyId) == has(self.secretAccessKey)
                    description: Sign requests with SigV4, for Amazon Managed Service for Prometheus.
                type: object
                x-kubernetes-validations:
                - message: set exactly one of url and urlFrom
                  rule: '(has(self.url) ? 1 : 0) + (has(self.urlFrom) ? 1 : 0) == 1'
                - message: set at most one of bearerToken, basicAuth, oauth and aws
                  rule: '(has(self.bearerToken) ? 1 : 0) + (has(self.basicAuth) ? 1 : 0) + (has(self.oauth) ? 1 : 0) + (has(self.aws)
                    ? 1 : 0) <= 1'
                description: A server with Prometheus' query API.
              kafkaConnect:
                properties:
                  url:
                    maxLength: 2048
                    pattern: ^https?://[^\s/?#@]+(/[^\s?#]*)?$
                    type: string
                    description: The base URL, with no credentials or query in it.
                  urlFrom:
                    properties:
                      value:
                        maxLength: 262144
                        type: string
                        description: The text itself.
                      secretKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                      configMapKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: A key of a ConfigMap.
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of value, secretKeyRef and configMapKeyRef
                      rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1
                        : 0) == 1'
                    description: The same, from a Secret or a ConfigMap.
                  tls:
                    properties:
                      ca:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: PEM certificates to trust in place of the system's roots.
                      cert:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: A PEM client certificate.
                      key:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: Its unencrypted PEM private key.
                    type: object
                    x-kubernetes-validations:
                    - message: cert and key go together
                      rule: has(self.cert) == has(self.key)
                    description: TLS settings for an https URL; the system's roots by default.
                  bearerToken:
                    properties:
                      secretKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                    required:
                    - secretKeyRef
                    type: object
                    description: A token for the Authorization header.
                  basicAuth:
                    properties:
                      username:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: The user's name.
                      password:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: The user's password.
                    required:
                    - username
                    - password
                    type: object
                    description: A user and password for the Authorization header.
                  oauth:
                    properties:
                      tokenUrl:
                        description: The token endpoint, asked with the client-credentials grant.
                        maxLength: 2048
                        pattern: ^https?://[^\s/?#@]+(/[^\s?#]*)?$
                        type: string
                      clientId:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: The client's id.
                      clientSecret:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: The client's secret.
                      scopes:
                        description: The scopes to ask for.
                        items:
                          maxLength: 2048
                          minLength: 1
                          type: string
                        maxItems: 64
                        type: array
                      tls:
                        properties:
                          ca:
                            properties:
                              value:
                                maxLength: 262144
                                type: string
                                description: The text itself.
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                              configMapKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: A key of a ConfigMap.
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of value, secretKeyRef and configMapKeyRef
                              rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                                ? 1 : 0) == 1'
                            description: PEM certificates to trust in place of the system's roots.
                          cert:
                            properties:
                              value:
                                maxLength: 262144
                                type: string
                                description: The text itself.
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                              configMapKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: A key of a ConfigMap.
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of value, secretKeyRef and configMapKeyRef
                              rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                                ? 1 : 0) == 1'
                            description: A PEM client certificate.
                          key:
                            properties:
                              secretKeyRef:
                                properties:
                                  name:
                                    description: The object's name.
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                    type: string
                                  key:
                                    description: The key in its data.
                                    maxLength: 253
                                    pattern: ^[-._a-zA-Z0-9]+$
                                    type: string
                                  namespace:
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                    description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                                required:
                                - name
                                - key
                                type: object
                                description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                            required:
                            - secretKeyRef
                            type: object
                            description: Its unencrypted PEM private key.
                        type: object
                        x-kubernetes-validations:
                        - message: cert and key go together
                          rule: has(self.cert) == has(self.key)
                        description: TLS settings for the token endpoint; the system's roots by default.
                    required:
                    - tokenUrl
                    - clientId
                    - clientSecret
                    type: object
                    description: A client whose token, renewed as needed, goes in the Authorization header.
                  headers:
                    description: Further headers, such as a tenant id.
                    items:
                      properties:
                        value:
                          maxLength: 262144
                          type: string
                          description: The text itself.
                        secretKeyRef:
                          properties:
                            name:
                              description: The object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            key:
                              description: The key in its data.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            namespace:
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                              description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                          required:
                          - name
                          - key
                          type: object
                          description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        configMapKeyRef:
                          properties:
                            name:
                              description: The object's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            key:
                              description: The key in its data.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            namespace:
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                              description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                          required:
                          - name
                          - key
                          type: object
                          description: A key of a ConfigMap.
                        name:
                          description: The header's name.
                          maxLength: 128
                          pattern: ^[-A-Za-z0-9_]+$
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of value, secretKeyRef and configMapKeyRef
                        rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ?
                          1 : 0) == 1'
                    maxItems: 32
                    type: array
                  kafkaRef:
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
                    description: The Kafka cluster that its sinks read, for signals that name none. Its `kind` is this object's
                      by default.
                  workerSelector:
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
                    description: The workers' pods, on which a connector's Resource, ContainerResource and Pods metrics are
                      measured.
                  workerNamespace:
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                    description: Their namespace; Weir's own by default. Only in a ClusterConnection.
                type: object
                x-kubernetes-validations:
                - message: set exactly one of url and urlFrom
                  rule: '(has(self.url) ? 1 : 0) + (has(self.urlFrom) ? 1 : 0) == 1'
                - message: set at most one of bearerToken, basicAuth and oauth
                  rule: '(has(self.bearerToken) ? 1 : 0) + (has(self.basicAuth) ? 1 : 0) + (has(self.oauth) ? 1 : 0) <= 1'
                description: A Kafka Connect cluster's REST API.
              redis:
                properties:
                  addresses:
                    items:
                      maxLength: 262
                      pattern: ^(\[[0-9A-Fa-f:.]+\]|[-A-Za-z0-9_.]+):[0-9]{1,5}$
                      type: string
                    maxItems: 64
                    minItems: 1
                    type: array
                    description: 'As HOST:PORT: the one server, some nodes of the cluster, or the sentinels.'
                  addressesFrom:
                    properties:
                      value:
                        maxLength: 262144
                        type: string
                        description: The text itself.
                      secretKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                      configMapKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: A key of a ConfigMap.
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of value, secretKeyRef and configMapKeyRef
                      rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1
                        : 0) == 1'
                    description: The same, separated by commas, from a Secret or a ConfigMap.
                  cluster:
                    description: Whether it is a Redis Cluster.
                    type: boolean
                  sentinel:
                    properties:
                      master:
                        description: The name under which the sentinels monitor the master.
                        maxLength: 2048
                        minLength: 1
                        type: string
                      username:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: The sentinels' ACL user.
                      password:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: The sentinels' password.
                    required:
                    - master
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .password
                      message: a username needs a password
                      rule: '!has(self.username) || has(self.password)'
                    description: Ask the sentinels at `addresses` for the master.
                  database:
                    description: The database's index.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  username:
                    properties:
                      value:
                        maxLength: 262144
                        type: string
                        description: The text itself.
                      secretKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                      configMapKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: A key of a ConfigMap.
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of value, secretKeyRef and configMapKeyRef
                      rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1
                        : 0) == 1'
                    description: An ACL user; Redis' default user without it.
                  password:
                    properties:
                      secretKeyRef:
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          key:
                            description: The key in its data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          namespace:
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                            description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                        required:
                        - name
                        - key
                        type: object
                        description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                    required:
                    - secretKeyRef
                    type: object
                    description: The user's password.
                  tls:
                    properties:
                      ca:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: PEM certificates to trust in place of the system's roots.
                      cert:
                        properties:
                          value:
                            maxLength: 262144
                            type: string
                            description: The text itself.
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                          configMapKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: A key of a ConfigMap.
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of value, secretKeyRef and configMapKeyRef
                          rule: '(has(self.value) ? 1 : 0) + (has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef)
                            ? 1 : 0) == 1'
                        description: A PEM client certificate.
                      key:
                        properties:
                          secretKeyRef:
                            properties:
                              name:
                                description: The object's name.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              key:
                                description: The key in its data.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              namespace:
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                                description: The object's namespace; Weir's own by default. Only in a ClusterConnection.
                            required:
                            - name
                            - key
                            type: object
                            description: 'A key of a Secret labelled `weir.dev/readable: "true"`.'
                        required:
                        - secretKeyRef
                        type: object
                        description: Its unencrypted PEM private key.
                    type: object
                    x-kubernetes-validations:
                    - message: cert and key go together
                      rule: has(self.cert) == has(self.key)
                    description: Turns TLS on, for sentinels too; `{}` trusts the system's roots.
                type: object
                x-kubernetes-validations:
                - message: set exactly one of addresses and addressesFrom
                  rule: '(has(self.addresses) ? 1 : 0) + (has(self.addressesFrom) ? 1 : 0) == 1'
                - fieldPath: .password
                  message: a username needs a password
                  rule: '!has(self.username) || has(self.password)'
                - fieldPath: .cluster
                  message: a cluster has no sentinel, and only database 0
                  rule: '!(has(self.cluster) && self.cluster) || (!has(self.sentinel) && (!has(self.database) || self.database
                    == 0))'
                - fieldPath: .addresses
                  message: give one address, or set cluster or sentinel
                  rule: (has(self.cluster) && self.cluster) || has(self.sentinel) || !has(self.addresses) || size(self.addresses)
                    == 1
                description: A Redis server, cluster or set of sentinels.
              refreshInterval:
                maxLength: 32
                pattern: ^(0|(([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$
                type: string
                description: 'How often values are read: by default 2s for Kafka, 10s for the rest. A value''s maximum age
                  follows it.'
              allow:
                description: Who may use it. Nobody by default.
                items:
                  properties:
                    namespaceSelector:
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
                      description: The namespaces that may use it, and read all that its login can; `{}` is all of them.
                    connectors:
                      description: The connectors that they may scale, by name; `*` stands for any text. None by default.
                      items:
                        maxLength: 2048
                        minLength: 1
                        type: string
                      maxItems: 256
                      type: array
                  required:
                  - namespaceSelector
                  type: object
                maxItems: 64
                type: array
            type: object
            x-kubernetes-validations:
            - message: set exactly one of kafka, prometheus, kafkaConnect and redis
              rule: '(has(self.kafka) ? 1 : 0) + (has(self.prometheus) ? 1 : 0) + (has(self.kafkaConnect) ? 1 : 0) + (has(self.redis)
                ? 1 : 0) == 1'
            - fieldPath: .refreshInterval
              message: must be between 1s and 1h
              rule: '!has(self.refreshInterval) || (duration(self.refreshInterval) >= duration(''1s'') && duration(self.refreshInterval)
                <= duration(''1h''))'
