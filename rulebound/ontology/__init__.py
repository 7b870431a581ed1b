"""One graph over OBO, OWL, UMLS and edge lists, and linking text to its concepts."""
