"""A stateful stand-in for GitHub on loopback: its REST API, git over HTTP, and its webhooks."""

from tests.fake_github.hub import FakeGitHub

__all__ = ["FakeGitHub"]
