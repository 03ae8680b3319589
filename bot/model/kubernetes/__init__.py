"""The Resources of Kubernetes, Helm and Kustomize, as rules see them."""
