"""Non-interactive outputs: figures, tables, source listings and checks."""
