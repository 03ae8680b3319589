"""The processes in which reviews run, and the disk space that they share."""
