"""What kubectl, Helm, Argo CD and Flux send to the server, and what they delete."""
