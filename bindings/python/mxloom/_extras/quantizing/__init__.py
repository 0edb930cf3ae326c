"""Turns the convolutions and dense layers of a trained model into int8 ones."""
