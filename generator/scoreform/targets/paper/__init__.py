"""Cards, wall charts, register sheets and training sheets."""
