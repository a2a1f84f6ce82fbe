"""How kube-apiserver comes to trust and reach the adapter."""
