"""The last step: whether the stored object may become the new one."""
