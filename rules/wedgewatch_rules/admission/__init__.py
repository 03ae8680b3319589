"""What other objects of the cluster forbid: Pod Security, limits, quotas, policies, projects."""
