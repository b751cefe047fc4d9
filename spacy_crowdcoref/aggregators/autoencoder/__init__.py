"""The autoencoder of Li, Takamura and Ananiadou (COLING 2020). Equation numbers are the paper's."""
