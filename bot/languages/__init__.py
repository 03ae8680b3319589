"""Reading and editing YAML and programs, whatever they describe."""
