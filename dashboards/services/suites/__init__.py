"""What other tools' results and transcripts show: how a skill behaves, and what work costs."""
