"""Which updates the server refuses, how sure that is, and the way past each refusal."""
