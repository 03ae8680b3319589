"""The Kubernetes objects that an operator's Go or Rust code builds as literals.

They are read with the evaluator of `programs`. A front for each language knows which literals are
objects, and what their fields are called in JSON.
"""
