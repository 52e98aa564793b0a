"""Loaders for RAG frameworks, and the MCP server. Each needs its extra: langchain, llamaindex or mcp."""
