"""What several families of rules need. A family imports this, and never another family."""
