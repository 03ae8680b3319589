"""What a review needs from outside the repository: helm, kustomize, and remote charts."""
