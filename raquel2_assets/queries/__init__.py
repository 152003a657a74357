"""Families of questions, the candidates drawn from them, and their labels."""
