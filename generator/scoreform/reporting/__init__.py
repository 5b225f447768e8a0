"""The monthly counts of a programme: who was screened, tested and treated."""
