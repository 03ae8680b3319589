"""What ApplicationSets and ResourceSets generate: parameters, templates and unknown values."""
