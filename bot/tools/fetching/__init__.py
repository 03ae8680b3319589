"""All that a review takes from the network. `fetcher` is the way in."""
