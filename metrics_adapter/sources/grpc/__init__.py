"""Plug-ins that speak the protocol of KEDA's external scalers."""
