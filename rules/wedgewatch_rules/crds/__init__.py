"""Rules for CRDs and the custom resources that they define."""
