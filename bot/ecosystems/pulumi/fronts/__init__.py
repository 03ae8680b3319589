"""What Pulumi's SDK means in each language, and how a fix is spelled there."""
