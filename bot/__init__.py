"""wedgewatch reviews infrastructure pull requests for changes that pass CI and then wedge."""

__version__ = "0.1.0"
