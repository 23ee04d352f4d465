"""Everything that is saved: run files and their migrations, tables, and annotated copies of h5ad files."""
