"""What Config Connector makes of its kinds."""
