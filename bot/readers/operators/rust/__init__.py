"""Operators in Rust, on kube-rs."""

from bot.readers.operators.rust.front import RustFront

FRONT = RustFront
