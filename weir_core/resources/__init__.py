"""The resources of weir.dev/v1alpha1. These models are their one definition: the CRDs are generated from them."""
