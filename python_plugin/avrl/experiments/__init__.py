"""What the commands do: train and evaluate."""
