"""Where tools are defined: clients' settings, saved lists, source code, OpenAPI files and running servers."""
