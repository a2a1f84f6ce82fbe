"""How KEDA's triggers become signals and Connections."""
