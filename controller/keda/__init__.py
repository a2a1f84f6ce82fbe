"""Running KEDA's ScaledObjects and ScaledJobs as they are. It is loaded only with `--keda`.

Each of those objects is a source, and gets a scaler (an Autoscaler or a JobScaler) with Connections and their Secrets.
`plan` and `status` are pure. `references` fetches what a source names, and `operator` tells whether KEDA still runs.
"""
