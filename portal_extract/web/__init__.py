"""The local audit site: views over `Store`."""
