"""The Resources of a Pulumi program, as rules see them."""
