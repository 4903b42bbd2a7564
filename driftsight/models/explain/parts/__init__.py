"""HOLMES: explains a class by its parts."""
