"""The steps of `vision.Flow`: an image pyramid, tiles that are tracked, and a robust fit."""
