"""The controller: it turns Autoscalers into HPAs and carries out ScaleProxies."""
