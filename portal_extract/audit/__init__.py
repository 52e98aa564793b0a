"""Reading a store: export, history, search, review and checks. `store.Store` is the entry point."""
