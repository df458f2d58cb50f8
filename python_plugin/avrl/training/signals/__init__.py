"""What `av_ppo` learns from beside the game: demonstrations, GAIL and RND, on ML-Agents' loader and networks."""
