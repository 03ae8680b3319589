"""The rules that ship with wedgewatch: one folder a family, one module a rule."""
