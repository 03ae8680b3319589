"""The third step: whether an object makes sense by itself."""
