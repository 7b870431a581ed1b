"""The workspace is all that a person can do with a review, and all that its pages show. It knows nothing of HTTP."""
