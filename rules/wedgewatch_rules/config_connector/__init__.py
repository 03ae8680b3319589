"""Rules for Google Cloud's Config Connector."""
