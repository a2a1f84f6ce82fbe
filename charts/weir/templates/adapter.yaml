{{- $this := list . "adapter" }}
{{- $tls := include "weir.tls" . | fromJson }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "weir.metadata" (list . "adapter-tls") | nindent 2 }}
type: kubernetes.io/tls
data:
  ca.crt: {{ b64enc $tls.ca }}
  tls.crt: {{ b64enc $tls.cert }}
  tls.key: {{ b64enc $tls.key }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "weir.metadata" $this | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  {{- if eq .Values.service.type "ExternalName" }}
  externalName: {{ required "an ExternalName Service needs service.externalName" .Values.service.externalName }}
  {{- else }}
  selector:
    {{- include "weir.selector" $this | nindent 4 }}
  {{- end }}
  ports:
  - {name: https, port: {{ int .Values.service.port }}, targetPort: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "weir.metadata" $this | nindent 2 }}
spec:
  replicas: {{ .Values.adapter.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "weir.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "weir.selector" $this | nindent 8 }}
      {{- with .Values.adapter.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "weir.pod" $this | nindent 6 }}
      containers:
      - name: adapter
        {{- include "weir.container" $this | nindent 8 }}
        - --tls-cert-file=/etc/weir/tls/tls.crt
        - --tls-private-key-file=/etc/weir/tls/tls.key
        {{- range .Values.adapter.extraArgs }}
        - {{ quote . }}
        {{- end }}
        ports:
        - {name: https, containerPort: 6443}
        - {name: metrics, containerPort: 8080}
        startupProbe:
          httpGet: {path: /livez, port: https, scheme: HTTPS}
          periodSeconds: 2
          failureThreshold: 60
        livenessProbe:
          httpGet: {path: /livez, port: https, scheme: HTTPS}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: https, scheme: HTTPS}
          periodSeconds: 5
          timeoutSeconds: 5
        volumeMounts:
        - {name: tls, mountPath: /etc/weir/tls, readOnly: true}
        - {name: tmp, mountPath: /tmp}
      volumes:
      - name: tls
        secret: {secretName: {{ .Release.Name }}-adapter-tls}
      - name: tmp
        emptyDir: {medium: Memory, sizeLimit: 16Mi}
