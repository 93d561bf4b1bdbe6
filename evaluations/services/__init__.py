"""The actions on runs and projects that pages, the API and commands share."""
