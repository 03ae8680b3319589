"""What all renderers share: the recipe, its result, and the way back to the text."""
