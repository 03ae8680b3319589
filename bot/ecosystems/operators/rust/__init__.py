"""Operators in Rust, on kube-rs."""

from bot.ecosystems.operators.rust.front import RustFront

FRONT = RustFront
