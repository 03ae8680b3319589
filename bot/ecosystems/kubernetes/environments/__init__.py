"""What else is deployed: the answers to rules' questions, read on demand."""
