"""The criteria that ask what a skill tells the agent to do."""
