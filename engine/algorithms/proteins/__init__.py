"""Proteins as numbers: descriptors, embeddings by a language model, and families of homologues."""
