"""What long work needs: progress bars, threads, worker processes and temporary files."""
