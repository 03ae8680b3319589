# Built-in aliases that the SDK behind the provider's table no longer has.
kubernetes:helm.sh/v3:Chart: kubernetes:helm.sh/v2:Chart
