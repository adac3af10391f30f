"""The process that evaluates a study's Python for one rank of the program.

docs/estimators.md describes what the two say to each other. Nothing here may import more than
NumPy and the standard library until the user's code asks for it.
"""
