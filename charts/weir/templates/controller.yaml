{{- $this := list . "controller" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "weir.metadata" $this | nindent 2 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels:
      {{- include "weir.selector" $this | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "weir.selector" $this | nindent 8 }}
      {{- with .Values.controller.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "weir.pod" $this | nindent 6 }}
      containers:
      - name: controller
        {{- include "weir.container" $this | nindent 8 }}
        - --metrics-api={{ .Values.metricsApi }}
        {{- range .Values.controller.extraArgs }}
        - {{ quote . }}
        {{- end }}
        ports:
        - {name: probes, containerPort: 8081}
        - {name: metrics, containerPort: 8080}
        startupProbe:
          httpGet: {path: /livez, port: probes}
          periodSeconds: 2
          failureThreshold: 60
        livenessProbe:
          httpGet: {path: /livez, port: probes}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          timeoutSeconds: 5
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
      volumes:
      - name: tmp
        emptyDir: {medium: Memory, sizeLimit: 16Mi}
