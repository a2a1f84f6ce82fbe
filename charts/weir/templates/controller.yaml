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
    {{- include "weir.pod" $this | nindent 4 }}
        - --metrics-api={{ .Values.metricsApi }}
        - --hpa-sync-period={{ .Values.controller.hpaSyncPeriod }}
        - --lease-name={{ .Release.Name }}-controller
        - --api-services={{ .Release.Name }}-apiservices
        {{- if eq (include "weir.tlsMode" .) "controller" }}
        - --adapter-service={{ .Release.Name }}-adapter
        - --certificate-lifetime={{ .Values.tls.lifetime }}
        {{- end }}
        {{- if .Values.cutoff.enabled }}
        - --enable-cutoff=true
        {{- end }}
        {{- if .Values.busy.enabled }}
        - --enable-busy=true
        {{- end }}
        {{- if .Values.webhook.enabled }}
        - --webhook-service={{ .Release.Name }}-webhook
        - --webhook-tls-secret={{ include "weir.tlsSecret" . }}
        {{- end }}
        {{- if .Values.jobs.enabled }}
        - --enable-jobs=true
        {{- end }}
        {{- with .Values.keda }}
        {{- if .enabled }}
        - --keda=true
        - "--keda-namespace={{ .namespace }}"
        {{- range .trustedNamespaces }}
        - "--keda-trusted-namespaces={{ . }}"
        {{- end }}
        {{- end }}
        {{- end }}
        {{- with .Values.forecastJobs }}
        {{- if .enabled }}
        - --enable-forecast-jobs=true
        - "--forecast-image={{ include "weir.image" (list $ .image) }}"
        - --forecast-image-pull-policy={{ .image.pullPolicy }}
        {{- range .imagePullSecrets }}
        - --forecast-image-pull-secrets={{ .name }}
        {{- end }}
        - --forecast-cpu={{ .cpu }}
        - --forecast-memory={{ .memory }}
        {{- end }}
        {{- end }}
        {{- range .Values.controller.extraArgs }}
        - {{ quote . }}
        {{- end }}
        ports:
        - {name: probes, containerPort: 8081}
        - {name: metrics, containerPort: 8080}
        {{- if .Values.webhook.enabled }}
        - {name: webhook, containerPort: 9443}
        lifecycle:
          # It goes on serving until the Service has stopped sending to it.
          preStop:
            exec: {command: [sleep, "5"]}
        {{- end }}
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
