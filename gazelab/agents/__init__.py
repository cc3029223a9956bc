"""The two learners of saccades, their training loop, and the policy that they leave."""
