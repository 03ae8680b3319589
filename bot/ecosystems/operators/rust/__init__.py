"""Operators in Rust, on kube-rs."""
