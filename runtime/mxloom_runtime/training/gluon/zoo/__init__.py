"""The image classifiers of the model zoo. Their blocks and parameters have MXNet's names."""
