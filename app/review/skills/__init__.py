"""Skills: a team's own guidance for the model, and its rules that need no model."""
