"""What `build` asks of a worker: the proof, or else all the problems."""
