"""BioASQ Task B, with a strategy for each type of question."""
