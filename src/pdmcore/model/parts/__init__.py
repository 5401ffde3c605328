"""The schema of a model file: one frozen record for each part, whose fields are its tensors.

docs/reference/model-file.md gives every tensor's type, shape and meaning.
"""
