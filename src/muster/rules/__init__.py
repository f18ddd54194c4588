"""Rules ask the model and yield findings. Every rule in every module below here is run."""
