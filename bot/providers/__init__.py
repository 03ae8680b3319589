"""What Pulumi's engine and providers do with a resource that changes.

`actions` gives each resource's entry in the Plan, and the rules read those entries.
"""
