{{- range list "adapter" "controller" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "weir.metadata" (list $ .) | nindent 2 }}
  {{- with (get $.Values .).serviceAccountAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- end }}
