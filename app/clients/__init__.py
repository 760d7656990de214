"""Other people's services: CI runners, the CLA service and the model."""
