"""Takes files from an upload or a folder to stored runs. `pipeline` is the way in."""
