"""kpt packages, with their pipelines run as `kpt fn render` runs them."""
