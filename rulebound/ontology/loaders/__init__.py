"""One module for each format. A loader yields rows, and knows no index."""
