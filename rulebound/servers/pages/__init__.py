"""These modules serve the workspace. Its pages are drawn here, and their script only sends changes and redraws."""
